/** The `why` command. */
import { whyOperation } from "../operations/why.ts";
import {
  addProjectCommand,
  examplesHelp,
  parseWholeNumber,
  type RegisterCommands,
  runOperation,
} from "./command_support.ts";

export const registerWhy: RegisterCommands = (program, cli) => {
  addProjectCommand(
    program,
    "why <target>",
    "name the session behind a commit, a file or FILE:LINE",
  )
    .option("--limit <n>", "how many sessions (default: 3, and 8 for a file)", parseWholeNumber)
    .addHelpText("after", examplesHelp("why HEAD~2", "why src/cart.ts", "why src/cart.ts:42"))
    .action((target, options) => runOperation(cli, whyOperation, { ...options, target }));
};
