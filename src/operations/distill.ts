/**
 * The operations of `distill`: summarising past sessions for an agent, and marking them as done.
 */
import { composeDistillation } from "../brief/distill.ts";
import { markDistilled } from "../lessons/undistilled.ts";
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
  formatText: ({ text }) => text,
});

export const finishDistillingOperation = defineOperation({
  name: "distill_done",
  description: "Mark all that is stored as distilled.",
  input: {},
  effect: "adds",
  run: async ({ context, project }) => ({ sessions: await markDistilled(context, project.id) }),
  formatText: ({ sessions }) => `Marked ${count(sessions, "session")} as distilled`,
});
