/**
 * Reads another program's SQLite database in batches of rows, while that program may be writing.
 */
import { NO_DEADLINE } from "../../../system/deadline.ts";
import { attempt, Failure } from "../../../system/errors.ts";
import { readAt, realPath, stampOf, statOf, withFile } from "../../../system/files.ts";
import { asFields, type Fields } from "../../../system/json.ts";
import { LIMITS } from "../../../system/limits.ts";
import type { Database, SqlValue, Statement } from "../../../system/sqlite.ts";

export interface DatabaseReader {
  query(sql: string, ...values: SqlValue[]): Promise<Fields[]>;
  /** Returns a table's column names, or an empty list if there is no such table. */
  columns(table: string): Promise<string[]>;
  /** Yields every row in insertion order, with those of the `wanted` columns that the table has. */
  rows(table: string, wanted: string[]): AsyncGenerator<Fields>;
  close(): void;
}

const ROWS_PER_QUERY = 100;
const MAX_TRIES = 20;
const WAL_HEADER_BYTES = 32;

/**
 * Returns SQL that selects a column, truncated to just over the limit for a record's body, so that
 * no row can exhaust memory.
 */
export function truncatedColumn(column: string): string {
  const maxLength = LIMITS.recordBody + 1;
  return `iif(length("${column}") > ${maxLength}, substr("${column}", 1, ${maxLength}), "${column}") AS "${column}"`;
}

/**
 * Returns a stamp that changes when the database's pages may have moved: when the file itself is
 * written, and when its write-ahead log restarts.
 */
function layoutStamp(path: string): string {
  const header = attempt(() =>
    withFile(`${path}-wal`, { read: true }, (file) => readAt(file, 0, WAL_HEADER_BYTES))
  );
  return `${stampOf(statOf(path))} ${header?.join()}`;
}

/**
 * Opens a database for reading. No lock is held between queries, so the other program never waits,
 * and the compat build takes no lock at all. A query that ran while the layout changed may be
 * wrong, so the database is reopened and the query is repeated.
 */
export async function openDatabaseReader(givenPath: string): Promise<DatabaseReader> {
  const { openForeignDatabase } = await import("../../../system/sqlite.ts");
  // The write-ahead log is beside the real file, and not beside a symlink to it.
  const path = realPath(givenPath);
  let connection:
    | { database: Database; stamp: string; statements: Map<string, Statement> }
    | undefined;
  const reader: DatabaseReader = {
    async query(sql, ...values) {
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        const stamp = connection?.stamp ?? layoutStamp(path);
        try {
          connection ??= {
            database: await openForeignDatabase(path, NO_DEADLINE),
            stamp,
            statements: new Map(),
          };
          const statement = connection.statements.get(sql) ?? connection.database.prepare(sql);
          connection.statements.set(sql, statement);
          const rows = statement.all(...values);
          if (layoutStamp(path) === stamp) return rows.map(asFields);
        } catch (error) {
          if (layoutStamp(path) === stamp) throw error;
        }
        reader.close();
      }
      throw new Failure("BUSY", "It keeps changing: stop the tool that writes it, and try again");
    },
    async columns(table) {
      const columnRows = await reader.query("SELECT name FROM pragma_table_info(?)", table);
      return columnRows.map(({ name }) => String(name));
    },
    async *rows(table, wanted) {
      const present = (await reader.columns(table)).filter((name) => wanted.includes(name));
      if (present.length === 0) return;
      const sql = `SELECT rowid AS row, ${present.map(truncatedColumn).join(", ")} FROM "${table}"
        WHERE rowid > ? ORDER BY rowid LIMIT ${ROWS_PER_QUERY}`;
      for (let after = -1, page; (page = await reader.query(sql, after)).length > 0;) {
        yield* page;
        after = Number(page.at(-1)?.row);
      }
    },
    close() {
      connection?.database.close();
      connection = undefined;
    },
  };
  return reader;
}
