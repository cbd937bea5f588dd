/** The `search` command. */
import { Option } from "commander";
import { search } from "../operations/search.ts";
import { KINDS } from "../vault/records/record.ts";
import { ROLES } from "../vault/sessions/session.ts";
import {
  examples,
  kindOption,
  memoryCommand,
  type Register,
  runOperation,
  wholeNumber,
} from "./front.ts";

export const registerSearch: Register = (program, front) => {
  memoryCommand(program, "search <query...>", "search records and past sessions")
    .addOption(kindOption([...KINDS, "message"]))
    .option("--host <id>", "only this agent's")
    .option("--topic <topic>", "only this topic")
    .addOption(new Option("--role <role>", "only what this one said").choices(ROLES))
    .option("--since <when>", "12h, 7d, 2w or a date")
    .option("--limit <n>", "how many results (default: 10)", wholeNumber)
    .option("--all-projects", "search every project")
    .addHelpText("after", examples("search why did the migration fail --since 2w"))
    .action((words: string[], options) =>
      runOperation(front, search, { ...options, query: words.join(" ") })
    );
};
