/** Helpers for reading the history of hosts that keep it in a SQLite database. */
import { asFields, asText, type Fields } from "../../../system/json.ts";
import type { Deadline } from "../../../system/deadline.ts";
import type { Database, SqlValue } from "../../../system/sqlite.ts";
import type { Conversation, OpenStore } from "./store.ts";

/**
 * Opens a database for reading and lists its conversations. The database stays open so that they
 * can be read, until the caller calls `close`.
 */
export async function openDatabaseStore(
  path: string,
  deadline: Deadline,
  listConversations: (database: Database) => Conversation[],
): Promise<OpenStore> {
  const { openForeignDatabase } = await import("../../../system/sqlite.ts");
  const database = await openForeignDatabase(path, deadline);
  try {
    return { conversations: listConversations(database), close: () => database.close() };
  } catch (error) {
    database.close();
    throw error;
  }
}

export function queryRows(database: Database, sql: string, ...values: SqlValue[]): Fields[] {
  return database.prepare(sql).all(...values).map(asFields);
}

/**
 * Builds a SELECT list for columns that only some releases of a host have. A missing column is
 * selected as `NULL AS name`.
 */
export function optionalColumns(database: Database, table: string, ...names: string[]): string {
  const present = queryRows(database, `PRAGMA table_info(${table})`).map(({ name }) =>
    asText(name)
  );
  return names.map((name) => present.includes(name) ? name : `NULL AS ${name}`).join(", ");
}

/**
 * Returns a function that yields a session's rows in order, with one row in memory at a time. The
 * table is scanned once, so the time is linear whether or not it has an index.
 */
export function rowsBySession(
  database: Database,
  table: string,
): (session: string) => Generator<Fields> {
  const selectByRowId = database.prepare(`SELECT * FROM ${table} WHERE rowid = ?`);
  const rowIdsBySession = new Map(
    queryRows(
      database,
      `SELECT session_id, group_concat(rowid) AS ids FROM ${table} GROUP BY session_id`,
    ).map(({ session_id, ids }) => [asText(session_id), asText(ids)]),
  );
  return function* (session) {
    const ids = rowIdsBySession.get(session)?.split(",").map(Number) ?? [];
    for (const id of ids.sort((a, b) => a - b)) {
      // The host may have deleted the row since the scan.
      const row = selectByRowId.get(id);
      if (row) yield asFields(row);
    }
  };
}
