/** What capture and import send to be stored. The request types are inferred from these schemas. */
import * as z from "zod/mini";
import { flag, identifier, optionalText, text } from "../../system/schemas.ts";
import { type Entry, isEntry } from "../../vault/sessions/session.ts";
import { SESSION_START } from "../../vault/sessions/start_schema.ts";

const entries = z.array(
  z.custom<Entry>((entry) => isEntry(entry) && /^[\w-]{1,80}$/.test(entry.id)),
);

export const ENTRY_BATCH = z.object({
  start: SESSION_START,
  entries,
  /** The session's size after the last batch. If that still holds, only its end is compared. */
  size: z.optional(z.number()),
  /** Whether the host starts a fork with copies of another session's turns. */
  forks: flag,
  /** The id of the transcript's first entry, where that was in an earlier batch. */
  opening: optionalText(80),
  /** Set when the batch before ended in a repeat, so this one may open with more. */
  repeating: flag,
  /** Set when an earlier release has read all of this, and only what it passed over is wanted. */
  backfill: flag,
  /** Set when the entries waited in the queue, and may have been stored long ago. */
  replayed: flag,
});

/** A new reading of a stored session's transcript, by which the session is corrected. */
export const REREADING = z.object({
  host: identifier,
  session: text(4096),
  /** Delegations, and calls that each have all the entries of their outcome. */
  entries,
  /** Set when the session is no subagent's, whatever its first line says. */
  foreground: flag,
  /** Set when nothing of the session should have been stored. */
  internal: flag,
  dryRun: flag,
});
