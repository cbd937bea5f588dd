/** The commands that join past sessions with git's history. */
import { recapOperation } from "../operations/recap.ts";
import { whyOperation } from "../operations/why.ts";
import {
  addProjectCommand,
  examplesHelp,
  parseWholeNumber,
  type RegisterCommands,
  runOperation,
} from "./command_support.ts";

export const registerHistoryCommands: RegisterCommands = (program, cli) => {
  addProjectCommand(
    program,
    "why <target>",
    "show the sessions behind a commit, a file or FILE:LINE, and their reasons",
  )
    .option("--limit <n>", "how many sessions (default: 3, and 8 for a file)", parseWholeNumber)
    .addHelpText("after", examplesHelp("why HEAD~2", "why src/cart.ts", "why src/cart.ts:42"))
    .action((target, options) => runOperation(cli, whyOperation, { ...options, target }));

  addProjectCommand(program, "recap", "list what was done on each day, and what is still open")
    .option(
      "--since <when>",
      "where to start: monday, yesterday, last week, 12h or a date (default: 7d)",
    )
    .option("--until <when>", "the last day or time to include")
    .option("--all-projects", "include the work of every project")
    .addHelpText(
      "after",
      examplesHelp(
        "recap --since yesterday",
        'recap --since "last week" --until "last week"',
        "recap --since monday --all-projects",
      ),
    )
    .action((options) => runOperation(cli, recapOperation, options));
};
