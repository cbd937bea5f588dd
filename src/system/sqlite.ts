/** Opens SQLite databases: carryover's search index, and the databases of other programs. */
import { DatabaseSync } from "node:sqlite";
import type { Deadline } from "./deadline.ts";

export type SqlValue = string | number | Uint8Array | null;

export interface Statement {
  run(...values: SqlValue[]): unknown;
  get(...values: SqlValue[]): unknown;
  all(...values: SqlValue[]): unknown[];
}

/** The part of SQLite that carryover uses. */
export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

/** Opens one of carryover's own databases. The caller must hold its lock. */
export function openDatabase(path: string): Database {
  const database = new DatabaseSync(path);
  return {
    exec: (sql) => database.exec(sql),
    close: () => database.close(),
    prepare(sql) {
      const statement = database.prepare(sql);
      // Deno's own `run` takes twice as long as `get`, and leaves garbage that only a full
      // collection frees: 80 MB in an import of a million messages.
      return Object.assign(statement, { run: statement.get });
    },
  };
}

/**
 * Opens another program's database read-only. That program may be writing to it at the same time.
 */
export function openForeignDatabase(path: string, deadline: Deadline): Promise<Database> {
  const timeout = Math.round(Math.min(2000, Math.max(0, deadline - performance.now()) / 2));
  return Promise.resolve(new DatabaseSync(path, { readOnly: true, timeout }));
}
