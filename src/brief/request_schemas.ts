/** What hooks ask for when they want text for a model. The request types are inferred from these. */
import * as z from "zod/mini";
import { STANDPOINT } from "../handoff/standpoint_schema.ts";
import { BUDGET_RANGE } from "../home/config.ts";
import { LIMITS } from "../system/limits.ts";
import { flag, optionalText, text } from "../system/schemas.ts";

const texts = z.array(text(4096));

/** The ids of the records and lessons that the model has been shown already. */
const had = texts;

export const BRIEF_REQUEST = z.object({
  budget: z.int().check(z.gte(1), z.lte(BUDGET_RANGE.max)),
  query: optionalText(LIMITS.queryCharacters),
  /** Where the reader stands. By default that is the project's checkout. */
  standpoint: z.optional(STANDPOINT),
  /** For a model that has this session's handoff in a few lines. Gives the full handoff alone. */
  handoffOnly: optionalText(200),
  /** What only the asking machine knows: the state of its worktree, and who else is at work. */
  notices: z.optional(texts),
  /** For a subagent. Gives no text if there are no traps. */
  trapsOnly: flag,
  /** For a model that still has an earlier brief. Gives no text if nothing is new. */
  since: z.optional(z.object({ at: z.number(), session: text(200) })),
  /** Looks at every record's file. Without it, a hand edit to one that is not shown may be missed. */
  exact: flag,
  /** Set when a model will read it, so that a weekly reminder is not spent on a preview. */
  reminds: flag,
});

export const PATH_TRAPS_REQUEST = z.object({ paths: texts, had });

export const COMMAND_TRAPS_REQUEST = z.object({
  command: text(LIMITS.message),
  had,
  /** Set when the command has not run yet, and the host can be made to refuse it. */
  mayStop: flag,
  /** Set when nothing but a refusal would reach the model. */
  stopsOnly: flag,
});

export const HINT_REQUEST = z.object({
  command: text(LIMITS.message),
  /** The failed command's error line, redacted. */
  error: text(1000),
  /** The top of the work tree, and the command's folder below the top. */
  top: optionalText(4096),
  folder: optionalText(4096),
  had,
});

export const RECALL_REQUEST = z.object({ prompt: text(LIMITS.queryCharacters), had });
