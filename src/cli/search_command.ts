/** The `search` command. */
import { Option } from "commander";
import { searchOperation } from "../operations/search.ts";
import { KINDS } from "../vault/records/record.ts";
import { ROLES } from "../vault/sessions/session.ts";
import {
  addProjectCommand,
  examplesHelp,
  kindOption,
  parseWholeNumber,
  type RegisterCommands,
  runOperation,
} from "./command_support.ts";

export const registerSearch: RegisterCommands = (program, cli) => {
  addProjectCommand(program, "search <query...>", "search records and past sessions")
    .addOption(kindOption([...KINDS, "message"], "only this kind of record, or only messages"))
    .option("--host <id>", "only what comes from this agent")
    .option("--topic <topic>", "only this topic, such as problems or planning")
    .addOption(
      new Option("--role <role>", "only your messages, the agent's, or commands' errors").choices(
        ROLES,
      ),
    )
    .option("--since <when>", "only results since then: yesterday, monday, last week, 7d or a date")
    .option("--until <when>", "only results up to the end of that day or period")
    .option("--limit <n>", "how many results (default: 10)", parseWholeNumber)
    .option("--all-projects", "search every project")
    .addHelpText("after", examplesHelp("search why did the migration fail --since 2w"))
    .action((words: string[], options) =>
      runOperation(cli, searchOperation, { ...options, query: words.join(" ") })
    );
};
