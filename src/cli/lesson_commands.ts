/** The `lessons` and `distill` commands, which derive knowledge from past sessions. */
import { Option } from "commander";
import { distillOperation, finishDistillingOperation } from "../operations/distill.ts";
import { lessonsOperation, resolveLessonOperation } from "../operations/lessons.ts";
import {
  addProjectCommand,
  parseWholeNumber,
  type RegisterCommands,
  runOperation,
} from "./command_support.ts";

export const registerLessonCommands: RegisterCommands = (program, cli) => {
  addProjectCommand(
    program,
    "lessons",
    "list the commands and error fixes that were learnt from past sessions",
  )
    .addOption(new Option("--keep <id>", "save this lesson as a record").conflicts("dismiss"))
    .option("--dismiss <id>", "never show this lesson to agents again")
    .action(({ keep, dismiss, ...options }) =>
      (keep ?? dismiss) === undefined
        ? runOperation(cli, lessonsOperation, options)
        : runOperation(cli, resolveLessonOperation, {
          ...options,
          id: keep ?? dismiss,
          choice: keep === undefined ? "dismiss" : "keep",
        })
    );

  addProjectCommand(
    program,
    "distill",
    "print passages of past sessions for your agent to turn into records",
  )
    .option("--budget <bytes>", "the largest size of the output (default: 16000)", parseWholeNumber)
    .option("--done", "mark the passages that the last run printed as dealt with")
    .action((options) =>
      options.done
        ? runOperation(cli, finishDistillingOperation, options)
        : runOperation(cli, distillOperation, options)
    );
};
