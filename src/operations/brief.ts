/** The `brief` operation, which returns the text that a new session is given. */
import * as z from "zod/mini";
import { composeBrief } from "../brief/brief.ts";
import { BUDGET_RANGE } from "../home/config.ts";
import { LIMITS } from "../system/limits.ts";
import { byteLength } from "../system/text.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { described, optionalInteger, text } from "../system/schemas.ts";

async function buildBrief(
  { context, project, caller: { standpoint, notices, held } }: Call,
  { query, budget = context.config.budget }: { query?: string; budget?: number },
  isPreview: boolean,
) {
  const request = {
    budget,
    query,
    standpoint,
    notices,
    held,
    exact: true,
    reminds: true,
    isPreview,
  };
  const { text, ids } = await composeBrief(context, project, request);
  return { project: project.id, text, bytes: byteLength(text), budget, ids };
}

export const briefOperation = defineOperation({
  name: "brief",
  description:
    "Get this project's traps, decisions and the last agent's handoff. Call it first, unless you already have a carryover brief.",
  input: {
    query: described(z.optional(text(LIMITS.queryCharacters)), "The task, to rank by"),
    budget: described(optionalInteger(BUDGET_RANGE.min, BUDGET_RANGE.max), "Bytes"),
  },
  effect: "reads",
  showsNotices: true,
  alwaysLoaded: true,
  workContext: () => ({ git: true, isBrief: true }),
  globs: () => "stored",
  run: (call, input) => buildBrief(call, input, false),
  formatText: ({ text }) => text,
});

/** The brief as a preview for a person. It does not use up the weekly reminder. */
export const briefPreviewOperation: typeof briefOperation = {
  ...briefOperation,
  run: (call) => buildBrief(call, {}, true),
};
