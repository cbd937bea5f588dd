/** The maintenance commands: `status`, `review` and `gc`. */
import { Option } from "commander";
import { isIgnored } from "../capture/consent.ts";
import { gcOperation } from "../operations/gc.ts";
import { redactOperation } from "../operations/redact.ts";
import { resolveReviewOperation, reviewOperation } from "../operations/review.ts";
import { statusOperation } from "../operations/status.ts";
import {
  addCommand,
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
  addProjectCommand(program, "status", "show which project this is, and how much memory it has")
    .action((options) =>
      runOperation(
        cli,
        statusOperation,
        options,
        (status, { checkout }) => ({
          ...status,
          ignored: isIgnored(cli.context, options.project ? checkout?.top : cli.context.env.cwd),
        }),
      )
    );

  addProjectCommand(
    program,
    "review",
    "decide about outdated, duplicate or distilled records, conflicts and proposed edits",
  )
    .addOption(choiceOption("accept", "take a proposed edit, or a conflict's other version"))
    .addOption(choiceOption("reject", "discard a proposed edit, or a conflict's other version"))
    .addOption(
      choiceOption("keep", "keep records that were listed as outdated, duplicate or distilled"),
    )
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

  addCommand(program, "gc", "clear out expired scratch notes, and sessions older than retainDays")
    .option("--project <path|id>", "only this project (default: every project)")
    .option("--dry-run", "only show what would change")
    .option("--redact", "delete nothing, but remove secrets from what is already stored")
    .action((options) => {
      const input = { ...options, allProjects: options.project === undefined };
      return options.redact
        ? runOperation(cli, redactOperation, input)
        : runOperation(cli, gcOperation, input);
    });
};
