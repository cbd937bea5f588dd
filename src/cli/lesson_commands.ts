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
  addProjectCommand(program, "lessons", "list what the sessions show about commands")
    .addOption(new Option("--keep <id>", "make one a record").conflicts("dismiss"))
    .option("--dismiss <id>", "silence one for good")
    .action(({ keep, dismiss, ...options }) =>
      (keep ?? dismiss) === undefined
        ? runOperation(cli, lessonsOperation, options)
        : runOperation(cli, resolveLessonOperation, {
          ...options,
          id: keep ?? dismiss,
          choice: keep === undefined ? "dismiss" : "keep",
        })
    );

  addProjectCommand(program, "distill", "print a digest for your agent to turn into records")
    .option("--budget <bytes>", "the most to print (default: 16000)", parseWholeNumber)
    .option("--done", "retire the candidates that the last run showed")
    .action((options) =>
      options.done
        ? runOperation(cli, finishDistillingOperation, options)
        : runOperation(cli, distillOperation, options)
    );
};
