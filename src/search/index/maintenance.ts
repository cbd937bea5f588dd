/** Checks, updates, compacts and deletes a project's search indexes. */
import type { Context } from "../../home/context.ts";
import { NO_DEADLINE } from "../../system/deadline.ts";
import type { Environment } from "../../system/environment.ts";
import { describeError } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { dropIndex, INDEXES, indexPath, withIndex, withIndexLock } from "./database.ts";
import { findRecords } from "./record_index.ts";
import { withSessionIndex } from "./session_index.ts";

/** Returns the problems with the project's index files, without changing the files. */
export async function indexProblems(env: Environment, project: string): Promise<string[]> {
  const { openForeignDatabase } = await import("../../system/sqlite.ts");
  const problems: string[] = [];
  for (const name of INDEXES) {
    const path = indexPath(env, project, name);
    // A journal file means that a writer is active, or was killed and its changes will be rolled
    // back.
    if (!exists(path) || exists(`${path}-journal`)) continue;
    try {
      const database = await openForeignDatabase(path, NO_DEADLINE);
      try {
        const [verdict] = Object.values(database.prepare("PRAGMA quick_check(1)").get() ?? {});
        if (verdict !== "ok") throw new Error(String(verdict));
      } finally {
        database.close();
      }
    } catch (error) {
      if (!/locked/.test(describeError(error))) problems.push(`${path}: ${describeError(error)}`);
    }
  }
  return problems;
}

export async function updateIndexes(context: Context, project: string): Promise<void> {
  await findRecords(context, project, { text: "", terms: [], limit: 0 });
  await withSessionIndex(context, project, () => {});
}

export async function compactIndexes(context: Context, project: string): Promise<void> {
  await updateIndexes(context, project);
  for (const name of INDEXES) {
    if (!exists(indexPath(context.env, project, name))) continue;
    await withIndex(
      context,
      project,
      name,
      (database) =>
        database.exec("INSERT INTO words (words) VALUES ('optimize'); PRAGMA incremental_vacuum"),
    );
  }
}

export async function dropIndexes(context: Context, project: string): Promise<void> {
  for (const name of INDEXES) {
    const path = indexPath(context.env, project, name);
    await withIndexLock(context, project, name, () => dropIndex(path));
  }
}
