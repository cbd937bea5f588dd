/** Reads a passage: the messages around a position that the session index refers to. */
import { attempt } from "../../system/errors.ts";
import { readSlice } from "../../system/files.ts";
import type { Database } from "../../system/sqlite.ts";
import { type Entry, parseEntries, searchableText } from "../../vault/sessions/session.ts";
import { numbers, statement } from "./database.ts";
import { MARK_EVERY, type Source, SPAN } from "./session_index.ts";

export function sourceOf(database: Database, n: number): Source {
  return statement(database, "SELECT * FROM sources WHERE n = ?").get(n) as Source;
}

export interface Message {
  ordinal: number;
  /** The message's position among the session's searchable messages, from 0. */
  entry: Entry;
  text: string;
}

/**
 * Reads from the session's file the message at `ordinal`, and up to `radius` messages on each side.
 */
export function readPassage(
  database: Database,
  source: Source,
  path: string,
  ordinal: number,
  reach: number,
): Message[] {
  const first = Math.floor(Math.max(0, ordinal - reach) / MARK_EVERY) * MARK_EVERY;
  const after = Math.ceil((ordinal + reach + 1) / MARK_EVERY) * MARK_EVERY;
  const [from = 0, to = source.offset] = numbers(
    database,
    "SELECT offset AS id FROM marks WHERE marks.id IN (?, ?) ORDER BY marks.id",
    source.n * SPAN + first,
    source.n * SPAN + after,
  );
  return messagesOf(parseEntries(attempt(() => readSlice(path, from, to - from)) ?? ""), first)
    .filter((message) => Math.abs(message.ordinal - ordinal) <= reach);
}

/** Returns the entries that have searchable text, numbered as in the index. */
export function messagesOf(entries: Entry[], first = 0): Message[] {
  return entries.map((entry) => ({ entry, text: searchableText(entry) ?? "" }))
    .filter(({ text }) => text !== "")
    .map((message, index) => ({ ...message, ordinal: first + index }));
}
