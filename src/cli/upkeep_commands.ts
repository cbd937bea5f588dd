/** The maintenance commands: `status`, `review` and `gc`. */
import { Option } from "commander";
import { gc } from "../operations/gc.ts";
import { redact } from "../operations/redact.ts";
import { review, settle } from "../operations/review.ts";
import { status } from "../operations/status.ts";
import {
  isInteractive,
  memoryCommand,
  projectOption,
  type Register,
  runOperation,
} from "./front.ts";

const CHOICES = ["accept", "reject", "keep"];

/** Returns the option for one of `CHOICES`, which excludes the other two. */
function choice(name: string, description: string): Option {
  return new Option(`--${name} <ids...>`, description)
    .conflicts(CHOICES.filter((other) => other !== name));
}

export const registerUpkeepCommands: Register = (program, front) => {
  memoryCommand(program, "status", "show this project and its memory").action((options) =>
    runOperation(front, status, options)
  );

  memoryCommand(program, "review", "settle stale records, duplicates, conflicts and proposed edits")
    .addOption(choice("accept", "take a proposed edit, or a conflict's other version"))
    .addOption(choice("reject", "drop it"))
    .addOption(choice("keep", "keep records that seem stale, or copies"))
    .action(async (options) => {
      const choice = CHOICES.find((name) => options[name]);
      if (choice) await runOperation(front, settle, { ...options, choice, ids: options[choice] });
      else if (!isInteractive(front)) await runOperation(front, review, options);
      else {
        const { walkReview } = await import("./review_walk.ts");
        await walkReview(front, await projectOption(front, options));
      }
    });

  memoryCommand(
    program,
    "gc",
    "expire scratch records and old sessions, in every project unless one is named",
  )
    .option("--dry-run", "only say what would go")
    .option("--redact", "instead, take secrets out of what is stored, by today's rules")
    .action((options) => {
      const input = { ...options, allProjects: options.project === undefined };
      return options.redact ? runOperation(front, redact, input) : runOperation(front, gc, input);
    });
};
