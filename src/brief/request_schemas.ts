/**
 * Schemas of the requests that hooks make for text to show a model. The request types are inferred
 * from these schemas.
 */
import * as z from "zod/mini";
import { STANDPOINT, SUPERPROJECTS } from "../handoff/standpoint_schema.ts";
import { BUDGET_RANGE } from "../home/config.ts";
import { LIMITS } from "../system/limits.ts";
import { flag, optionalText, text } from "../system/schemas.ts";
import { SHELL_HINTS } from "../text/commands/shell_hint.ts";

const texts = z.array(text(4096));

/**
 * The hashed ids (see `shownKeyOf`) of the records and lessons that the model was already shown.
 */
const had = texts;

/** The keys (see `heldKeyOf`) of the records that the model has in its host's own memory. */
const held = z.optional(texts);

/** What is known of the shell that runs a command. */
const shell = z.optional(z.enum(SHELL_HINTS));

export const BRIEF_REQUEST = z.object({
  /** The maximum size of the brief, in bytes. */
  budget: z.int().check(z.gte(1), z.lte(BUDGET_RANGE.max)),
  query: optionalText(LIMITS.queryCharacters),
  /** The reader's branch and folder. The default is taken from the project's checkout. */
  standpoint: z.optional(STANDPOINT),
  /**
   * Asks for only the full handoff of the named session, for a model that was shown the short form.
   */
  handoffOnly: optionalText(200),
  /**
   * Lines that only the requesting machine can supply: the state of its worktree, and other active
   * sessions.
   */
  notices: z.optional(texts),
  /** Asks for traps only, for a subagent. The text is empty if there are no traps. */
  trapsOnly: flag,
  /** Asks for only what is new since an earlier brief. The text is empty if nothing is new. */
  since: z.optional(z.object({ at: z.number(), session: text(200) })),
  /**
   * Checks every record's file. Otherwise a manual edit to a record that is not shown may be
   * missed.
   */
  exact: flag,
  /**
   * Set when a model will read the brief, so that a preview does not use up the weekly reminder to
   * distill.
   */
  reminds: flag,
  held,
});

export const PATH_TRAPS_REQUEST = z.object({
  paths: texts,
  had,
  superprojects: z.optional(SUPERPROJECTS),
});

export const COMMAND_TRAPS_REQUEST = z.object({
  command: text(LIMITS.message),
  shell,
  had,
  /** Set when the command has not run yet, and the host can be made to refuse it. */
  mayStop: flag,
  /** Set when the host can pass a refusal to the model, but no other text. */
  stopsOnly: flag,
  superprojects: z.optional(SUPERPROJECTS),
});

export const HINT_REQUEST = z.object({
  command: text(LIMITS.message),
  shell,
  /** The failed command's error line, redacted. */
  error: text(1000),
  /** The top of the work tree, and the command's working folder relative to the top. */
  top: optionalText(4096),
  folder: optionalText(4096),
  had,
});

export const RECALL_REQUEST = z.object({ prompt: text(LIMITS.queryCharacters), had, held });
