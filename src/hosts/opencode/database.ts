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
import type { Reading } from "../shared/transcripts/source.ts";
import type { SessionFacts, Turn } from "../shared/transcripts/turns.ts";

/**
 * Selects a message's parts. Tool output is most of the database, so the query drops it, except for
 * shell commands and questions.
 */
const PARTS = `SELECT id, CASE
  WHEN NOT json_valid(data) OR json_extract(data, '$.tool') IN ('bash', 'shell', 'question') THEN data
  ELSE json_remove(data, '$.state.output', '$.state.metadata', '$.url') END AS data
  FROM part WHERE message_id = ? ORDER BY id`;

interface Index {
  tables: string[];
  /** The session rows by id, oldest first. */
  sessions: Map<string, Fields>;
  /** Session ids, grouped by the `turnKey` of their first turn: an original and its forks. */
  families?: Map<string, string[]>;
}

const indexes = new WeakMap<Database, Index>();

function indexOf(database: Database): Index {
  const known = indexes.get(database);
  if (known) return known;
  const rows = (sql: string): Fields[] => database.prepare(sql).all().map(asFields);
  const tables = rows("SELECT name FROM sqlite_master").map(({ name }) => asText(name));
  const lists = ["session", "session_v2"].filter((table) => tables.includes(table));
  // A database with neither table belongs to another program. Query it anyway, to get the error.
  const all = (lists.length > 0 ? lists : ["session"]).flatMap((table) =>
    rows(`SELECT directory, *, '${table}' AS list FROM ${table} ORDER BY rowid`)
  );
  const index = { tables, sessions: new Map(all.map((row) => [asText(row.id), row])) };
  indexes.set(database, index);
  return index;
}

function parsed(row: unknown): Fields {
  const { data, time_created, ...columns } = asFields(row);
  return { time: { created: time_created }, ...asFields(parseJson(asText(data))), ...columns };
}

/**
 * Returns a session's messages. Version 1 splits them over the tables `message` and `part`, and
 * version 2 uses `session_message`. Falls back to the other version's tables if there are none.
 */
function messagesOf(database: Database, session: string, most = -1): Fields[] {
  const { tables, sessions } = indexOf(database);
  const select = (table: string, order: string): Fields[] =>
    tables.includes(table)
      ? database.prepare(`SELECT * FROM ${table} WHERE session_id = ? ORDER BY ${order} LIMIT ?`)
        .all(session, most).map(parsed)
      : [];
  const inParts = (): Fields[] => {
    const infos = select("message", "id");
    const parts = infos.length > 0 ? database.prepare(PARTS) : undefined;
    return infos.map((info) => ({ info, parts: parts?.all(asText(info.id)).map(parsed) }));
  };
  const whole = (): Fields[] =>
    select("session_message", "time_created, rowid")
      .sort((a, b) => Number(a.seq) - Number(b.seq) || 0);
  const isNew = sessions.get(session)?.list === "session_v2";
  const found = isNew ? whole() : inParts();
  return found.length > 0 ? found : isNew ? inParts() : whole();
}

/** Identifies a turn across forks. A fork gives copied turns new ids but keeps their timestamps. */
const keyOf = (turn: Turn): string =>
  `${turn.type} ${turn.at} ${"call" in turn ? turn.call : "text" in turn && turn.text}`;

function familiesOf(database: Database): Map<string, string[]> {
  const index = indexOf(database);
  if (index.families) return index.families;
  index.families = new Map();
  for (const session of index.sessions.keys()) {
    const [first] = readOpencodeMessages(messagesOf(database, session, 3)) ?? [];
    if (!first?.at) continue;
    index.families.set(keyOf(first), [...index.families.get(keyOf(first)) ?? [], session]);
  }
  return index.families;
}

/** Reads a session, without the turns that it copied from earlier sessions in its fork group. */
export function readSession(database: Database, session: string): Reading {
  const { title, revert } = indexOf(database).sessions.get(session) ?? {};
  const info = { title, revert: parseJson(asText(revert)) };
  const turns = readOpencodeMessages(messagesOf(database, session), info);
  const family = turns?.[0] ? familiesOf(database).get(keyOf(turns[0])) ?? [] : [];
  let own = turns;
  let forkOf: string | undefined;
  for (const earlier of family.slice(0, Math.max(0, family.indexOf(session)))) {
    const keys = new Set(readOpencodeMessages(messagesOf(database, earlier))?.map(keyOf));
    const left = own?.filter((turn) => !keys.has(keyOf(turn)));
    if (left?.length !== own?.length) forkOf = earlier;
    own = left;
  }
  return own && [{ type: "about", forkOf }, ...own];
}

function aboutSession(id: unknown, directory: unknown, parent: unknown): SessionFacts {
  return {
    session: firstText(id),
    cwd: firstText(directory),
    background: !!parent,
    parent: firstText(parent),
  };
}

/** Reads an exported session. For a fork, skips the messages that are older than the fork. */
export function readExport(document: Fields): Reading {
  const info = asFields(document.info);
  if (!Array.isArray(document.messages) || !info.id) return undefined;
  const createdOf = (item: unknown): number =>
    Number(asText(asFields(asFields(item).time).created));
  const forked = /\(fork #\d+\)$/.test(asText(info.title)) ? createdOf(info) : 0;
  const own = asList(document.messages)
    .filter((message) => createdOf(asFields(message).info ?? message) >= forked);
  const turns = readOpencodeMessages(own, info);
  const folder = info.directory ?? asFields(info.location).directory;
  return turns && [{ type: "about", ...aboutSession(info.id, folder, info.parentID) }, ...turns];
}

/**
 * Returns a host's database files: one for each release channel, and the file that `OPENCODE_DB` or
 * `KILO_DB` names.
 */
export function databasesOf(env: Environment, host: string): string[] {
  const folder = `${xdgData(env)}/${host}`;
  const moved = env.variables[`${host.toUpperCase()}_DB`];
  const channels = listNames(folder, ".db").filter((name) =>
    /^(?:opencode|kilo)(?:-.+)?\.db$/.test(name)
  );
  const named = moved ? [absolutePath({ ...env, cwd: folder }, moved)] : [];
  return [...new Set([...named, ...channels.sort().map((name) => `${folder}/${name}`)])].filter(
    exists,
  );
}

export function sessionsIn(database: Database): ReturnType<typeof aboutSession>[] {
  return [...indexOf(database).sessions.values()]
    .map(({ id, directory, parent_id }) => aboutSession(id, directory, parent_id));
}
