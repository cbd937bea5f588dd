/** The maintenance commands: `status`, `review` and `gc`. */
import { Option } from "commander";
import { gcOperation } from "../operations/gc.ts";
import { redactOperation } from "../operations/redact.ts";
import { resolveReviewOperation, reviewOperation } from "../operations/review.ts";
import { statusOperation } from "../operations/status.ts";
import {
  addProjectCommand,
  isInteractive,
  projectFromOptions,
  type RegisterCommands,
  runOperation,
} from "./command_support.ts";

const CHOICES = ["accept", "reject", "keep"];

/** Returns the option for one of `CHOICES`, which excludes the other two. */
function choiceOption(name: string, description: string): Option {
  return new Option(`--${name} <ids...>`, description)
    .conflicts(CHOICES.filter((other) => other !== name));
}

export const registerMaintenanceCommands: RegisterCommands = (program, cli) => {
  addProjectCommand(program, "status", "show this project and its memory").action((options) =>
    runOperation(cli, statusOperation, options)
  );

  addProjectCommand(
    program,
    "review",
    "settle stale records, duplicates, conflicts and proposed edits",
  )
    .addOption(choiceOption("accept", "take a proposed edit, or a conflict's other version"))
    .addOption(choiceOption("reject", "drop it"))
    .addOption(choiceOption("keep", "keep records that seem stale, or copies"))
    .action(async (options) => {
      const choice = CHOICES.find((name) => options[name]);
      if (choice) {
        await runOperation(cli, resolveReviewOperation, {
          ...options,
          choice,
          ids: options[choice],
        });
      } else if (!isInteractive(cli)) await runOperation(cli, reviewOperation, options);
      else {
        const { reviewInteractively } = await import("./review_interactive.ts");
        await reviewInteractively(cli, await projectFromOptions(cli, options));
      }
    });

  addProjectCommand(
    program,
    "gc",
    "expire scratch records and old sessions, in every project unless one is named",
  )
    .option("--dry-run", "only say what would go")
    .option("--redact", "instead, take secrets out of what is stored, by today's rules")
    .action((options) => {
      const input = { ...options, allProjects: options.project === undefined };
      return options.redact
        ? runOperation(cli, redactOperation, input)
        : runOperation(cli, gcOperation, input);
    });
};
