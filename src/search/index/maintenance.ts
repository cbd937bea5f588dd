/** Checks, updates, compacts and deletes a project's search indexes. */
import type { Context } from "../../home/context.ts";
import { NO_DEADLINE } from "../../system/deadline.ts";
import type { Environment } from "../../system/environment.ts";
import { describeError } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { dropIndex, indexPath, withIndexLock } from "./database.ts";
import { dropRecordIndexes, findRecords } from "./record_index.ts";
import { withSessionIndex } from "./session_index.ts";

/**
 * Returns the problems with the project's session index, without changing the file. Returns
 * undefined if a write to the index is unfinished, so that the index cannot be checked.
 */
export async function indexProblems(
  env: Environment,
  project: string,
): Promise<string[] | undefined> {
  const path = indexPath(env, project);
  if (!exists(path)) return [];
  // A journal file means that a writer is active, or was killed and its changes will be rolled back.
  if (exists(`${path}-journal`)) return undefined;
  const { openForeignDatabase } = await import("../../system/sqlite.ts");
  try {
    const database = await openForeignDatabase(path, NO_DEADLINE);
    try {
      const [verdict] = Object.values(database.prepare("PRAGMA quick_check(1)").get() ?? {});
      return verdict === "ok" ? [] : [`${path}: ${verdict}`];
    } finally {
      database.close();
    }
  } catch (error) {
    return /locked/.test(describeError(error)) ? undefined : [`${path}: ${describeError(error)}`];
  }
}

export async function updateIndexes(context: Context, project: string): Promise<void> {
  await findRecords(context, project, { text: "", terms: [], limit: 0 });
  await withSessionIndex(context, project, () => {});
}

export async function compactIndexes(context: Context, project: string): Promise<void> {
  await updateIndexes(context, project);
  await withSessionIndex(
    context,
    project,
    (database) =>
      database.exec("INSERT INTO words (words) VALUES ('optimize'); PRAGMA incremental_vacuum"),
  );
}

export async function dropIndexes(context: Context, project: string): Promise<void> {
  dropRecordIndexes(context.env, project);
  await withIndexLock(context, project, () => dropIndex(indexPath(context.env, project)));
}
