/**
 * Opens the SQLite search indexes. They store terms and positions but never text, and can be
 * deleted at any time.
 */
import { CODE_ID } from "../../home/cache/code_id.ts";
import { type Context, withNamedLock } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { currentBuild } from "../../system/build.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt, describeError } from "../../system/errors.ts";
import { exists, removeFile, withFile } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
import type { Database, Statement } from "../../system/sqlite.ts";

export const INDEXES = ["records", "sessions"] as const;
export type IndexName = typeof INDEXES[number];

/**
 * A hash of `CODE_ID`, stored as SQLite's `user_version`, so that an index written by different
 * code is rebuilt. Never 0, which is the value in a new file.
 */
const VERSION = 1 + parseInt(checksum(CODE_ID).slice(0, 7), 16);

const TABLES: Record<IndexName, string> = {
  records: `CREATE TABLE folders (name TEXT PRIMARY KEY, version TEXT);
    CREATE TABLE records (n INTEGER PRIMARY KEY, folder TEXT, slug TEXT, stamp TEXT,
      updated INTEGER, UNIQUE (folder, slug));`,
  sessions: `CREATE TABLE folder (stamp TEXT, place TEXT); INSERT INTO folder VALUES ('', '');
    CREATE TABLE sources (n INTEGER PRIMARY KEY, name TEXT UNIQUE, host TEXT, offset INTEGER,
      fingerprint TEXT, stamp TEXT, messages INTEGER, first INTEGER, last INTEGER, topic TEXT,
      topicKey TEXT, task INTEGER, title INTEGER);
    CREATE TABLE marks (id INTEGER PRIMARY KEY, offset INTEGER);`,
};

export function indexPath(env: Environment, project: string, name: IndexName): string {
  // The compat build carries another SQLite, so the two never share a file.
  return statePath(env, "index", project, currentBuild() === "compat" ? `${name}-compat` : name);
}

/** The index was written by a different version of the code, whose tables or terms may differ. */
class IndexVersionError extends Error {}

/**
 * Errors are matched by message, because both builds' SQLite libraries use the same wording but
 * only one gives an error code.
 */
const CORRUPT = /malformed|is not a database|corrupt|unsupported file format|vtable constructor/i;
const UNWRITABLE =
  /readonly database|unable to open database|could not open|disk is full|disk I\/O|os error \d+/i;

async function openIndex(path: string, name: IndexName): Promise<Database> {
  // Loaded on demand, so that a hook with nothing to search does not load SQLite.
  const { openDatabase } = await import("../../system/sqlite.ts");
  const database = openDatabase(path);
  try {
    database.exec("PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE");
    const { user_version } = database.prepare("PRAGMA user_version").get() as Record<
      string,
      number
    >;
    if (user_version === VERSION) return database;
    if (user_version !== 0) throw new IndexVersionError(`the index has version ${user_version}`);
    // VACUUM attaches a database, which Deno allows only to a program with every permission.
    database.exec(`PRAGMA auto_vacuum = INCREMENTAL; BEGIN; ${TABLES[name]}
      CREATE VIRTUAL TABLE words USING fts5 (terms, content = '', contentless_delete = 1,
        detail = none, tokenize = ascii);
      CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);
      PRAGMA user_version = ${VERSION}; COMMIT`);
    return database;
  } catch (error) {
    attempt(() => database.close());
    throw error;
  }
}

type IndexTask<T> = (database: Database) => T | Promise<T>;

async function withOpenIndex<T>(path: string, name: IndexName, work: IndexTask<T>): Promise<T> {
  const database = await openIndex(path, name);
  try {
    return await work(database);
  } finally {
    database.close();
  }
}

export function dropIndex(path: string): void {
  removeFile(`${path}-journal`);
  removeFile(path);
}

export function withIndexLock<T>(
  context: Context,
  project: string,
  name: IndexName,
  work: () => T | Promise<T>,
): Promise<T> {
  return withNamedLock(context, `${project}.${name}-index`, work);
}

/**
 * Runs `work` on an index while holding its lock. A damaged or outdated file is replaced by an
 * empty one, and if the file cannot be written the index is built in memory, so `work` must begin
 * by bringing the index up to date. Any other error is thrown, and leaves the file unchanged.
 */
export async function withIndex<T>(
  context: Context,
  project: string,
  name: IndexName,
  work: IndexTask<T>,
): Promise<T> {
  const path = indexPath(context.env, project, name);
  const onDisk = (): Promise<T> => {
    // Create the file before SQLite does, so that only the user can read it.
    if (!exists(path)) withFile(path, { write: true, create: true }, () => {});
    return withOpenIndex(path, name, work);
  };
  try {
    return await withIndexLock(context, project, name, async () => {
      try {
        return await onDisk();
      } catch (error) {
        if (!(error instanceof IndexVersionError) && !CORRUPT.test(describeError(error))) {
          throw error;
        }
        dropIndex(path);
        return await onDisk();
      }
    });
  } catch (error) {
    if (!UNWRITABLE.test(describeError(error))) throw error;
    return await withOpenIndex(":memory:", name, work);
  }
}

const statements = new WeakMap<Database, Map<string, Statement>>();

/** Returns a prepared statement, which is cached for each open database. */
export function cachedStatement(database: Database, sql: string): Statement {
  const cache = statements.get(database) ?? new Map<string, Statement>();
  const prepared = cache.get(sql) ?? database.prepare(sql);
  statements.set(database, cache.set(sql, prepared));
  return prepared;
}

/**
 * Runs a query that selects an integer column named `id`, and returns the values. They are fetched
 * as one JSON string, which is faster than many rows.
 */
export function selectIds(
  database: Database,
  sql: string,
  ...values: (string | number)[]
): number[] {
  const row = cachedStatement(database, `SELECT json_group_array(id) AS ids FROM (${sql})`).get(
    ...values,
  );
  return JSON.parse((row as { ids: string }).ids);
}

/** Whether any indexed text matches an FTS5 query. */
export function hasMatch(database: Database, ftsQuery: string): boolean {
  return selectIds(database, "SELECT rowid AS id FROM words(?) LIMIT 1", ftsQuery).length > 0;
}

/**
 * Returns BM25's inverse document frequency for a term that occurs in `documentFrequency` of
 * `total` texts.
 */
export function idf(documentFrequency: number, total: number): number {
  return Math.log(
    1 + (Math.max(total, documentFrequency) - documentFrequency + 0.5) / (documentFrequency + 0.5),
  );
}
