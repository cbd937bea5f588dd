/** Keeps the full-text index of a project's sessions up to date. Hooks never use this index. */
import { userWrittenText } from "../../text/messages/user_text.ts";
import { classifyMessage } from "../../text/messages/classify.ts";
import { cachedByWord } from "../../text/word_cache.ts";
import { type FoldPosition, openFold } from "../../home/cache/folded.ts";
import type { Context } from "../../home/context.ts";
import { ownerPath } from "../../home/layout.ts";
import { settledStamp, stampOf, statOf } from "../../system/files.ts";
import { parseJson } from "../../system/json.ts";
import type { Database } from "../../system/sqlite.ts";
import { changesSince } from "../../vault/sessions/change_log.ts";
import {
  isEntry,
  type Role,
  roleOf,
  searchableText,
  sessionNames,
  sessionPath,
} from "../../vault/sessions/session.ts";
import { mayBeForeign } from "../languages/english.ts";
import { splitWord, wordPattern } from "../terms.ts";
import { withIndex } from "./database.ts";
import { FOREIGN_MARKER } from "./foreign_text.ts";

/**
 * A message's row id is `session.n * ROWS_PER_SESSION + ordinal`, so adjacent messages have
 * adjacent ids.
 */
export const ROWS_PER_SESSION = 2 ** 22;
/** The `marks` table stores the byte offset of every Nth message. */
export const MESSAGES_PER_MARK = 4;
/** Limits how many messages must be indexed again after the process is killed. */
const MESSAGES_PER_COMMIT = 50_000;

/** A row of the `sources` table, which describes one session file. */
export interface IndexedSession extends FoldPosition {
  /** The row's primary key. */
  n: number;
  name: string;
  host: string;
  /** The number of indexed messages. */
  messages: number;
  /** The times of the first and the last message. */
  first: number;
  last: number;
  /** The ordinals of the session's first request and of its latest title. */
  task: number | null;
  title: number | null;
}

/**
 * Returns a pseudo-term that is indexed with a message to record its speaker. No word can contain
 * `§`.
 */
export const roleTerm = (role: Role): string => `§${role}`;

function removeSession(database: Database, { n }: IndexedSession): void {
  const range = `BETWEEN ${n * ROWS_PER_SESSION} AND ${(n + 1) * ROWS_PER_SESSION - 1}`;
  database.exec(`DELETE FROM words WHERE rowid ${range}; DELETE FROM marks WHERE id ${range};
    DELETE FROM sources WHERE n = ${n}`);
}

const spacedTermsOfWord = cachedByWord((word) =>
  splitWord(word).map((term) => `${term} `).join("")
);

/** Returns what `termsOf` finds, with a space after each term. This is faster than joining a list. */
function spacedTermsOf(text: string): string {
  let terms = "";
  for (const word of text.match(wordPattern(text)) ?? []) terms += spacedTermsOfWord(word);
  return terms;
}

/**
 * Returns the extra tokens of a message that may not be English. A text that is too terse to show
 * its language gets them only if a person wrote it: an agent's terse texts are commands and paths.
 */
async function languageTokens(text: string, role: Role): Promise<string> {
  const { tokens, hasLanguage } = (await import("../languages/index_tokens.ts")).foreignTokens(
    text,
  );
  return (hasLanguage ? [...tokens, FOREIGN_MARKER] : role === "user" ? tokens : []).join(" ");
}

/** Returns a function that indexes the new messages of one session. */
function sessionIndexer(database: Database): (name: string, path: string) => Promise<void> {
  const find = database.prepare("SELECT * FROM sources WHERE name = ?");
  const create = database.prepare(
    "INSERT INTO sources VALUES (NULL, ?, '', 0, '', '', 0, 0, 0, NULL, NULL, NULL, NULL)",
  );
  const save = database.prepare(
    `UPDATE sources SET host = ?, offset = ?, fingerprint = ?, stamp = ?,
    messages = ?, first = ?, last = ?, task = ?, title = ?, topicKey = NULL WHERE n = ?`,
  );
  const addWords = database.prepare("INSERT INTO words (rowid, terms) VALUES (CAST(? AS INT), ?)");
  const addMark = database.prepare("INSERT INTO marks VALUES (?, ?)");
  let uncommitted = 0;
  return async (name, path) => {
    let session = find.get(name) as IndexedSession | undefined;
    const fold = openFold(path, session);
    if (session && !fold.isResumed) {
      removeSession(database, session);
      session = undefined;
    }
    if (!fold.size || fold.isCurrent) return;
    // Insert and then select, because RETURNING would make SQLite flush the pending terms for every
    // session.
    if (!session) create.run(name);
    session ??= find.get(name) as IndexedSession;
    let { host, messages, first, last, task, title } = session;
    for (const { text, start } of fold.lines()) {
      if (messages === ROWS_PER_SESSION - 1) break;
      const entry = parseJson(text);
      if (!isEntry(entry)) continue;
      if (entry.type === "session") host = entry.host ?? "";
      const words = searchableText(entry);
      if (!words) continue;
      const id = session.n * ROWS_PER_SESSION + messages;
      if (entry.type === "title") title = messages;
      else if (
        /^(?:user|delegation)$/.test(entry.type) && task === null &&
        classifyMessage(userWrittenText(words)).grade === "request"
      ) task = messages;
      if (messages++ % MESSAGES_PER_MARK === 0) addMark.run(id, start);
      const role = roleOf(entry);
      const extra = entry.type !== "tool" && mayBeForeign(words)
        ? await languageTokens(words, role)
        : "";
      addWords.run(id, `${spacedTermsOf(words)}${roleTerm(role)} ${extra}`);
      first ||= entry.at;
      last = Math.max(last, entry.at);
    }
    const { offset, fingerprint, stamp } = fold.position();
    save.run(host, offset, fingerprint, stamp, messages, first, last, task, title, session.n);
    if ((uncommitted += messages - session.messages) < MESSAGES_PER_COMMIT) return;
    database.exec("COMMIT; BEGIN");
    uncommitted = 0;
  };
}

/** Indexes the sessions that were added, changed or removed since the last update. */
async function updateIndex({ env }: Context, database: Database, project: string): Promise<void> {
  const folder = statOf(ownerPath(env, project, "sessions"));
  const stamp = settledStamp(folder);
  const saved = database.prepare("SELECT * FROM folder").get() as { stamp: string; place: string };
  const { grown: grownNames, cursor: logPosition } = changesSince(env, project, saved.place);
  if (saved.stamp === stampOf(folder) && grownNames?.length === 0) return;
  const names = new Set(grownNames);
  if (!grownNames || saved.stamp !== stampOf(folder)) {
    const rows = database.prepare("SELECT name, stamp FROM sources").all() as IndexedSession[];
    for (const name of sessionNames(env, project)) names.add(name);
    for (const { name, stamp } of rows) {
      if (
        grownNames?.includes(name) || stampOf(statOf(sessionPath(env, project, name))) !== stamp
      ) {
        names.add(name);
      } else names.delete(name);
    }
  }
  const indexSession = sessionIndexer(database);
  // Let FTS5 buffer more terms in memory, so that a large import writes and merges fewer segments.
  if (names.size > 20) {
    database.exec("INSERT INTO words (words, rank) VALUES ('hashsize', 16777216)");
  }
  database.exec("BEGIN");
  for (const name of names) await indexSession(name, sessionPath(env, project, name));
  database.prepare("UPDATE folder SET stamp = ?, place = ?").run(stamp, logPosition);
  database.exec("COMMIT");
}

/** Updates the index and runs `work` on it. Returns undefined for a project without sessions. */
export async function withSessionIndex<T>(
  context: Context,
  project: string,
  work: (database: Database) => T | Promise<T>,
): Promise<T | undefined> {
  if (!statOf(ownerPath(context.env, project, "sessions"))) return undefined;
  return await withIndex(context, project, async (database) => {
    await updateIndex(context, database, project);
    return await work(database);
  });
}
