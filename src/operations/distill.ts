/** The operations of `distill`: offering candidates for records, and retiring those shown. */
import { composeDistillation } from "../distill/distill.ts";
import { withMissingNames } from "../distill/missing_names.ts";
import { retireShown } from "../distill/progress.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { byteLength, count } from "../system/text.ts";
import { defineOperation } from "./user_operation.ts";
import { optionalInteger } from "../system/schemas.ts";

const DEFAULT_BUDGET_BYTES = 16_000;

export const distillOperation = defineOperation({
  name: "distill",
  description: "Turn what has piled up in this project's sessions into a few records",
  input: { budget: optionalInteger(2000, 200_000) },
  effect: "reads",
  async run({ context, project }, { budget = DEFAULT_BUDGET_BYTES }) {
    const digest = await composeDistillation(context, project, budget);
    return { ...digest, bytes: byteLength(digest.text), budget };
  },
  async addFromGit({ context, project }, _input, output) {
    const text = await withMissingNames(context, project, output);
    return { ...output, text, bytes: byteLength(text), names: undefined };
  },
  formatText: ({ text }) => text,
});

export const finishDistillingOperation = defineOperation({
  name: "distill_done",
  description: "Retire the candidates that the last distill showed.",
  input: {},
  effect: "adds",
  run: async ({ context, project }) => ({
    ...await retireShown(context, project.id),
    project: project.id,
  }),
  formatText({ retired, sessions, remaining, project }) {
    // A server of an earlier release retires whole sessions, and gives only their number.
    if (retired === undefined) return `Marked ${count(sessions, "session")} as distilled`;
    const command = pasteableCommand(["distill"], project);
    if (retired === 0) {
      return `Nothing was retired, as no candidate has been shown. Run: ${command}`;
    }
    return `Retired the ${count(retired, "candidate")} that distill showed. ` +
      (remaining > 0
        ? `${remaining} more, ranked lower, will come in the next run.`
        : "None remain.");
  },
});
