/**
 * Reads the SQLite databases and the JSON exports of opencode and Kilo. A database that was
 * upgraded to version 2 still has the old tables, with stale rows.
 */
import { absolutePath, type Environment } from "../../system/environment.ts";
import { exists, listNames } from "../../system/files.ts";
import { asFields, asList, asText, type Fields, firstText, parseJson } from "../../system/json.ts";
import type { Database } from "../../system/sqlite.ts";
import { xdgData } from "../shared/folders.ts";
import { readOpencodeMessages } from "./messages.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import type { SessionFacts, Turn } from "../shared/transcripts/turns.ts";

/**
 * Selects a message's parts. Tool output is most of the database, so the query drops it, except for
 * shell commands and questions.
 */
const SELECT_PARTS_SQL = `SELECT id, CASE
  WHEN NOT json_valid(data) OR json_extract(data, '$.tool') IN ('bash', 'shell', 'question') THEN data
  ELSE json_remove(data, '$.state.output', '$.state.metadata', '$.url') END AS data
  FROM part WHERE message_id = ? ORDER BY id`;

interface SessionIndex {
  tables: string[];
  /** The session rows by id, oldest first. */
  sessions: Map<string, Fields>;
  /** Session ids, grouped by the `turnKey` of their first turn: an original and its forks. */
  forkGroups?: Map<string, string[]>;
}

const indexCache = new WeakMap<Database, SessionIndex>();

function sessionIndexOf(database: Database): SessionIndex {
  const cached = indexCache.get(database);
  if (cached) return cached;
  const rows = (sql: string): Fields[] => database.prepare(sql).all().map(asFields);
  const tables = rows("SELECT name FROM sqlite_master").map(({ name }) => asText(name));
  const sessionTables = ["session", "session_v2"].filter((table) => tables.includes(table));
  // A database with neither table belongs to another program. Query it anyway, to get the error.
  const sessionRows = (sessionTables.length > 0 ? sessionTables : ["session"]).flatMap((table) =>
    rows(`SELECT directory, *, '${table}' AS list FROM ${table} ORDER BY rowid`)
  );
  const index = { tables, sessions: new Map(sessionRows.map((row) => [asText(row.id), row])) };
  indexCache.set(database, index);
  return index;
}

function parseRow(row: unknown): Fields {
  const { data, time_created, ...columns } = asFields(row);
  return { time: { created: time_created }, ...asFields(parseJson(asText(data))), ...columns };
}

/**
 * Returns a session's messages. Version 1 splits them over the tables `message` and `part`, and
 * version 2 uses `session_message`. Falls back to the other version's tables if there are none.
 */
function messagesOf(database: Database, session: string, limit = -1): Fields[] {
  const { tables, sessions } = sessionIndexOf(database);
  const select = (table: string, order: string): Fields[] =>
    tables.includes(table)
      ? database.prepare(`SELECT * FROM ${table} WHERE session_id = ? ORDER BY ${order} LIMIT ?`)
        .all(session, limit).map(parseRow)
      : [];
  const selectV1Messages = (): Fields[] => {
    const infos = select("message", "id");
    const parts = infos.length > 0 ? database.prepare(SELECT_PARTS_SQL) : undefined;
    return infos.map((info) => ({ info, parts: parts?.all(asText(info.id)).map(parseRow) }));
  };
  const selectV2Messages = (): Fields[] =>
    select("session_message", "time_created, rowid")
      .sort((a, b) => Number(a.seq) - Number(b.seq) || 0);
  const isV2 = sessions.get(session)?.list === "session_v2";
  const messages = isV2 ? selectV2Messages() : selectV1Messages();
  return messages.length > 0 ? messages : isV2 ? selectV1Messages() : selectV2Messages();
}

/** Identifies a turn across forks. A fork gives copied turns new ids but keeps their timestamps. */
const turnKey = (turn: Turn): string =>
  `${turn.type} ${turn.at} ${"call" in turn ? turn.call : "text" in turn && turn.text}`;

function forkGroupsOf(database: Database): Map<string, string[]> {
  const index = sessionIndexOf(database);
  if (index.forkGroups) return index.forkGroups;
  index.forkGroups = new Map();
  for (const session of index.sessions.keys()) {
    const [first] = readOpencodeMessages(messagesOf(database, session, 3)) ?? [];
    if (!first?.at) continue;
    index.forkGroups.set(turnKey(first), [...index.forkGroups.get(turnKey(first)) ?? [], session]);
  }
  return index.forkGroups;
}

/** Reads a session, without the turns that it copied from earlier sessions in its fork group. */
export function readSession(database: Database, session: string): TurnsOrUnknown {
  const { title, revert } = sessionIndexOf(database).sessions.get(session) ?? {};
  const info = { title, revert: parseJson(asText(revert)) };
  const turns = readOpencodeMessages(messagesOf(database, session), info);
  const forkGroup = turns?.[0] ? forkGroupsOf(database).get(turnKey(turns[0])) ?? [] : [];
  let newTurns = turns;
  let forkOf: string | undefined;
  for (const earlier of forkGroup.slice(0, Math.max(0, forkGroup.indexOf(session)))) {
    const keys = new Set(readOpencodeMessages(messagesOf(database, earlier))?.map(turnKey));
    const remaining = newTurns?.filter((turn) => !keys.has(turnKey(turn)));
    if (remaining?.length !== newTurns?.length) forkOf = earlier;
    newTurns = remaining;
  }
  return newTurns && [{ type: "about", forkOf }, ...newTurns];
}

function sessionFacts(id: unknown, directory: unknown, parent: unknown): SessionFacts {
  return {
    session: firstText(id),
    cwd: firstText(directory),
    background: !!parent,
    parent: firstText(parent),
  };
}

/** Reads an exported session. For a fork, skips the messages that are older than the fork. */
export function readExport(document: Fields): TurnsOrUnknown {
  const info = asFields(document.info);
  if (!Array.isArray(document.messages) || !info.id) return undefined;
  const createdOf = (item: unknown): number =>
    Number(asText(asFields(asFields(item).time).created));
  const forkedAt = /\(fork #\d+\)$/.test(asText(info.title)) ? createdOf(info) : 0;
  const messagesSinceFork = asList(document.messages)
    .filter((message) => createdOf(asFields(message).info ?? message) >= forkedAt);
  const turns = readOpencodeMessages(messagesSinceFork, info);
  const folder = info.directory ?? asFields(info.location).directory;
  return turns && [{ type: "about", ...sessionFacts(info.id, folder, info.parentID) }, ...turns];
}

/**
 * Returns a host's database files: one for each release channel, and the file that `OPENCODE_DB` or
 * `KILO_DB` names.
 */
export function findDatabases(env: Environment, host: string): string[] {
  const folder = `${xdgData(env)}/${host}`;
  const override = env.variables[`${host.toUpperCase()}_DB`];
  const channelFiles = listNames(folder, ".db").filter((name) =>
    /^(?:opencode|kilo)(?:-.+)?\.db$/.test(name)
  );
  const overridePaths = override ? [absolutePath({ ...env, cwd: folder }, override)] : [];
  return [...new Set([...overridePaths, ...channelFiles.sort().map((name) => `${folder}/${name}`)])]
    .filter(
      exists,
    );
}

export function listOpencodeSessions(database: Database): ReturnType<typeof sessionFacts>[] {
  return [...sessionIndexOf(database).sessions.values()]
    .map(({ id, directory, parent_id }) => sessionFacts(id, directory, parent_id));
}
