/** Stores in SQLite. */
import { asFields, asText, type Fields } from "../../../system/json.ts";
import type { Deadline } from "../../../system/deadline.ts";
import type { Database, SqlValue } from "../../../system/sqlite.ts";
import type { Conversation, OpenStore } from "./store.ts";

/** Opens a database for reading, and keeps it open for as long as its conversations are read. */
export async function openRows(
  path: string,
  deadline: Deadline,
  list: (database: Database) => Conversation[],
): Promise<OpenStore> {
  const { openForeignDatabase } = await import("../../../system/sqlite.ts");
  const database = await openForeignDatabase(path, deadline);
  try {
    return { conversations: list(database), close: () => database.close() };
  } catch (error) {
    database.close();
    throw error;
  }
}

export function rowsOf(database: Database, sql: string, ...values: SqlValue[]): Fields[] {
  return database.prepare(sql).all(...values).map(asFields);
}

/** Of the columns that only some of a host's releases have, a list for SELECT. Missing ones are null. */
export function optionalColumns(database: Database, table: string, ...names: string[]): string {
  const present = rowsOf(database, `PRAGMA table_info(${table})`).map(({ name }) => asText(name));
  return names.map((name) => present.includes(name) ? name : `NULL AS ${name}`).join(", ");
}

/**
 * Returns a function that gives a session's rows in order, one in memory at a time. The table is
 * gone through once, so the time is linear whether or not it has an index.
 */
export function rowsBySession(
  database: Database,
  table: string,
): (session: string) => Generator<Fields> {
  const byId = database.prepare(`SELECT * FROM ${table} WHERE rowid = ?`);
  const sessions = new Map(
    rowsOf(
      database,
      `SELECT session_id, group_concat(rowid) AS ids FROM ${table} GROUP BY session_id`,
    ).map(({ session_id, ids }) => [asText(session_id), asText(ids)]),
  );
  return function* (session) {
    const ids = sessions.get(session)?.split(",").map(Number) ?? [];
    for (const id of ids.sort((a, b) => a - b)) {
      // The host may have deleted it meanwhile.
      const row = byId.get(id);
      if (row) yield asFields(row);
    }
  };
}
