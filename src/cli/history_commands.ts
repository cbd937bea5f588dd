/** The commands that join past sessions with git's history. */
import { recapOperation } from "../operations/recap.ts";
import {
  addProjectCommand,
  examplesHelp,
  type RegisterCommands,
  runOperation,
} from "./command_support.ts";

export const registerHistoryCommands: RegisterCommands = (program, cli) => {
  addProjectCommand(program, "recap", "tell by day what was done, and what is still open")
    .option("--since <when>", "monday, yesterday, last week, 12h or a date (default: 7d)")
    .option("--until <when>", "the last day or time to include")
    .option("--all-projects", "every project's work")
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
