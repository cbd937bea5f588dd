/** Reading another program's SQLite a page at a time, while that program may be writing. */
import { NO_DEADLINE } from "../../../system/deadline.ts";
import { attempt, Failure } from "../../../system/errors.ts";
import { readAt, realPath, stampOf, statOf, withFile } from "../../../system/files.ts";
import { asFields, type Fields } from "../../../system/json.ts";
import { LIMITS } from "../../../system/limits.ts";
import type { Database, SqlValue, Statement } from "../../../system/sqlite.ts";

export interface Reader {
  query(sql: string, ...values: SqlValue[]): Promise<Fields[]>;
  /** A table's columns; none if there is no such table. */
  columns(table: string): Promise<string[]>;
  /** Those of the `wanted` columns that the table has, for every row in the order of insertion. */
  rows(table: string, wanted: string[]): AsyncGenerator<Fields>;
  close(): void;
}

const PAGE_ROWS = 100;
const TRIES = 20;
const LOG_HEADER = 32;

/** A column cut just past the limit of a record's body, so that no row can fill the memory. */
export function limited(column: string): string {
  const most = LIMITS.recordBody + 1;
  return `iif(length("${column}") > ${most}, substr("${column}", 1, ${most}), "${column}") AS "${column}"`;
}

/** Changes when pages move: with a write to the file itself, and when its log starts over. */
function layoutStamp(path: string): string {
  const header = attempt(() =>
    withFile(`${path}-wal`, { read: true }, (file) => readAt(file, 0, LOG_HEADER))
  );
  return `${stampOf(statOf(path))} ${header?.join()}`;
}

/**
 * No lock is held between pages, so the tool never waits for us. The compat build takes none at all.
 * A page that was read while the layout changed may be wrong, and is read again.
 */
export async function openReader(named: string): Promise<Reader> {
  const { openForeignDatabase } = await import("../../../system/sqlite.ts");
  // The log lies beside the real file.
  const path = realPath(named);
  let open: { database: Database; stamp: string; statements: Map<string, Statement> } | undefined;
  const reader: Reader = {
    async query(sql, ...values) {
      for (let tries = 0; tries < TRIES; tries++) {
        const stamp = open?.stamp ?? layoutStamp(path);
        try {
          open ??= {
            database: await openForeignDatabase(path, NO_DEADLINE),
            stamp,
            statements: new Map(),
          };
          const statement = open.statements.get(sql) ?? open.database.prepare(sql);
          open.statements.set(sql, statement);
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
      const found = await reader.query("SELECT name FROM pragma_table_info(?)", table);
      return found.map(({ name }) => String(name));
    },
    async *rows(table, wanted) {
      const present = (await reader.columns(table)).filter((name) => wanted.includes(name));
      if (present.length === 0) return;
      const sql = `SELECT rowid AS row, ${present.map(limited).join(", ")} FROM "${table}"
        WHERE rowid > ? ORDER BY rowid LIMIT ${PAGE_ROWS}`;
      for (let after = -1, page; (page = await reader.query(sql, after)).length > 0;) {
        yield* page;
        after = Number(page.at(-1)?.row);
      }
    },
    close() {
      open?.database.close();
      open = undefined;
    },
  };
  return reader;
}
