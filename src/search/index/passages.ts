/** Reads a passage: the messages around a position that the session index refers to. */
import { attempt } from "../../system/errors.ts";
import { readSlice } from "../../system/files.ts";
import type { Database } from "../../system/sqlite.ts";
import { type Entry, parseEntries, searchableText } from "../../vault/sessions/session.ts";
import { cachedStatement, selectIds } from "./database.ts";
import { type IndexedSession, MESSAGES_PER_MARK, ROWS_PER_SESSION } from "./session_index.ts";

export function indexedSessionOf(database: Database, sessionId: number): IndexedSession {
  return cachedStatement(database, "SELECT * FROM sources WHERE n = ?").get(
    sessionId,
  ) as IndexedSession;
}

export interface SearchableMessage {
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
  session: IndexedSession,
  path: string,
  ordinal: number,
  radius: number,
): SearchableMessage[] {
  const startOrdinal = Math.floor(Math.max(0, ordinal - radius) / MESSAGES_PER_MARK) *
    MESSAGES_PER_MARK;
  const endOrdinal = Math.ceil((ordinal + radius + 1) / MESSAGES_PER_MARK) * MESSAGES_PER_MARK;
  const [from = 0, to = session.offset] = selectIds(
    database,
    "SELECT offset AS id FROM marks WHERE marks.id IN (?, ?) ORDER BY marks.id",
    session.n * ROWS_PER_SESSION + startOrdinal,
    session.n * ROWS_PER_SESSION + endOrdinal,
  );
  return searchableMessages(
    parseEntries(attempt(() => readSlice(path, from, to - from)) ?? ""),
    startOrdinal,
  )
    .filter((message) => Math.abs(message.ordinal - ordinal) <= radius);
}

/** Returns the entries that have searchable text, numbered as in the index. */
export function searchableMessages(entries: Entry[], firstOrdinal = 0): SearchableMessage[] {
  return entries.map((entry) => ({ entry, text: searchableText(entry) ?? "" }))
    .filter(({ text }) => text !== "")
    .map((message, index) => ({ ...message, ordinal: firstOrdinal + index }));
}

/** Returns the N of each entry's `SESSION:N` id. `entries` is the whole session, in file order. */
export function messageNumbers(entries: Entry[]): Map<Entry, number> {
  return new Map(searchableMessages(entries).map(({ entry, ordinal }) => [entry, ordinal + 1]));
}
