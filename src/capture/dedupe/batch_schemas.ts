/**
 * Schemas of the requests with which capture and import store entries. The request types are
 * inferred from them.
 */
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
  /**
   * The session file's size after the last batch. If it is unchanged, only the file's end is
   * checked for duplicates.
   */
  size: z.optional(z.number()),
  /** Whether the host starts a fork with copies of another session's turns. */
  forks: flag,
  /** The id of the transcript's first entry, if that entry was in an earlier batch. */
  opening: optionalText(80),
  /**
   * Set when the previous batch ended with a duplicate, so this batch may start with more
   * duplicates.
   */
  repeating: flag,
  /**
   * Set when an earlier release already read these turns, and only the entries it skipped are
   * wanted.
   */
  backfill: flag,
  /**
   * Set when the entries may have been stored long ago, for example because they waited in the
   * queue.
   */
  replayed: flag,
});

/** Entries from rereading a stored session's transcript, used to correct the stored session. */
export const REREADING = z.object({
  host: identifier,
  session: text(4096),
  /**
   * Delegations (prompts written by another agent), and tool calls with all their outcome entries.
   */
  entries,
  /** Set when the session is not a subagent's, even if its stored first line says so. */
  foreground: flag,
  /** Set when the session is internal to the host, and should never have been stored. */
  internal: flag,
  dryRun: flag,
});
