/**
 * Opens the SQLite index of a project's sessions. The index stores terms and positions but never
 * text, and can be deleted at any time.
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

/**
 * A hash of `CODE_ID`, stored as SQLite's `user_version`, so that an index written by different
 * code is rebuilt. Never 0, which is the value in a new file.
 */
const VERSION = 1 + parseInt(checksum(CODE_ID).slice(0, 7), 16);

const TABLES = `CREATE TABLE folder (stamp TEXT, place TEXT); INSERT INTO folder VALUES ('', '');
    CREATE TABLE sources (n INTEGER PRIMARY KEY, name TEXT UNIQUE, host TEXT, offset INTEGER,
      fingerprint TEXT, stamp TEXT, messages INTEGER, first INTEGER, last INTEGER, topic TEXT,
      topicKey TEXT, task INTEGER, title INTEGER);
    CREATE TABLE marks (id INTEGER PRIMARY KEY, offset INTEGER);`;

export function indexPath(env: Environment, project: string): string {
  // The compat build carries another SQLite, so the two never share a file.
  return statePath(
    env,
    "index",
    project,
    currentBuild() === "compat" ? "sessions-compat" : "sessions",
  );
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

async function openIndex(path: string): Promise<Database> {
  // Loaded on demand, so that a command with no sessions to search does not load SQLite.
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
    database.exec(`PRAGMA auto_vacuum = INCREMENTAL; BEGIN; ${TABLES}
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

async function withOpenIndex<T>(path: string, work: IndexTask<T>): Promise<T> {
  const database = await openIndex(path);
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
  work: () => T | Promise<T>,
): Promise<T> {
  return withNamedLock(context, `${project}.sessions-index`, work);
}

/**
 * Runs `work` on the index while holding its lock. A damaged or outdated file is replaced by an
 * empty one, and if the file cannot be written the index is built in memory, so `work` must begin
 * by bringing the index up to date. Any other error is thrown, and leaves the file unchanged.
 */
export async function withIndex<T>(
  context: Context,
  project: string,
  work: IndexTask<T>,
): Promise<T> {
  const path = indexPath(context.env, project);
  const onDisk = (): Promise<T> => {
    // Create the file before SQLite does, so that only the user can read it.
    if (!exists(path)) withFile(path, { write: true, create: true }, () => {});
    return withOpenIndex(path, work);
  };
  try {
    return await withIndexLock(context, project, async () => {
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
    return await withOpenIndex(":memory:", work);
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
