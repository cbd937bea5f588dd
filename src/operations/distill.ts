/**
 * The operations of `distill`: summarising past sessions for an agent, and marking them as done.
 */
import { composeDistillation } from "../brief/distill.ts";
import { markDistilled } from "../lessons/undistilled.ts";
import { byteLength, count } from "../system/text.ts";
import { defineOperation } from "./user_operation.ts";
import { whole } from "../system/schemas.ts";

const BUDGET = 16_000;

export const distill = defineOperation({
  name: "distill",
  description: "Turn what has piled up in this project's sessions into a few records",
  input: { budget: whole(2000, 200_000) },
  effect: "reads",
  async run({ context, project }, { budget = BUDGET }) {
    const digest = await composeDistillation(context, project, budget);
    return { ...digest, bytes: byteLength(digest.text), budget };
  },
  text: ({ text }) => text,
});

export const finishDistilling = defineOperation({
  name: "distill_done",
  description: "Mark all that is stored as distilled.",
  input: {},
  effect: "adds",
  run: async ({ context, project }) => ({ sessions: await markDistilled(context, project.id) }),
  text: ({ sessions }) => `Marked ${count(sessions, "session")} as distilled`,
});
