/** The `lessons` and `distill` commands, which derive knowledge from past sessions. */
import { Option } from "commander";
import { distill, finishDistilling } from "../operations/distill.ts";
import { lessons, settleLesson } from "../operations/lessons.ts";
import { memoryCommand, type Register, runOperation, wholeNumber } from "./front.ts";

export const registerLessonCommands: Register = (program, front) => {
  memoryCommand(program, "lessons", "list what the sessions show about commands")
    .addOption(new Option("--keep <id>", "make one a record").conflicts("dismiss"))
    .option("--dismiss <id>", "silence one for good")
    .action(({ keep, dismiss, ...options }) =>
      (keep ?? dismiss) === undefined
        ? runOperation(front, lessons, options)
        : runOperation(front, settleLesson, {
          ...options,
          id: keep ?? dismiss,
          choice: keep === undefined ? "dismiss" : "keep",
        })
    );

  memoryCommand(program, "distill", "print a digest for your agent to turn into records")
    .option("--budget <bytes>", "the most to print (default: 16000)", wholeNumber)
    .option("--done", "mark everything so far as distilled")
    .action((options) =>
      options.done
        ? runOperation(front, finishDistilling, options)
        : runOperation(front, distill, options)
    );
};
