/**
 * Cleans up the backups of the files that `install` changed. Backups may hold API keys, so
 * `uninstall` deletes every backup that no receipt refers to. The exception is a backup that is the
 * only remaining copy of the user's content.
 */
import { basename } from "pathe";
import { listState } from "../home/state.ts";
import { addMissingSuffix } from "../migrations/backup_names.ts";
import type { Environment } from "../system/environment.ts";
import { exists, readBytes, realPath, removeFile } from "../system/files.ts";
import { sameBytes } from "../system/text.ts";
import type { FileChange } from "./plan_file.ts";
import { readReceipts, type Receipts } from "./receipts.ts";

/**
 * The file name suffix of a backup whose content exists nowhere else. The mark is in the name so
 * that it survives damage to the receipts.
 */
export const ONLY_COPY_SUFFIX = ".replaced";

export interface BackupReport {
  /** How many backups were deleted. */
  removed: number;
  /** The backups that are the only copy of a file which carryover replaced or deleted. */
  kept: string[];
}

/**
 * Handles the backup of a whole file that is no longer installed. Deletes the backup if it was
 * restored, and otherwise marks it as the only copy. Returns whether the backup was deleted.
 */
function deleteOrKeepBackup({ receipt, remove, after }: FileChange): boolean {
  const backup = receipt?.backup;
  const bytes = backup && remove[0]?.type === "file" && readBytes(backup);
  if (!bytes) return false;
  const isRestored = sameBytes(bytes, after);
  if (isRestored) removeFile(backup);
  else addMissingSuffix(backup, bytes, ONLY_COPY_SUFFIX);
  return isRestored;
}

/** Returns the file names of the backups that a later uninstall may restore. */
function neededBackupNames({ files, installations }: Receipts): Set<string> {
  const wholeFiles = new Set(
    installations.flatMap(({ pieces }) => pieces).filter(({ type }) => type === "file")
      .map(({ path }) => realPath(path)),
  );
  // A shared file that no longer exists, as in a deleted clone, is never restored.
  return new Set(
    Object.entries(files).flatMap(([path, { backup }]) =>
      backup && (exists(path) || wholeFiles.has(path)) ? basename(backup) : []
    ),
  );
}

/**
 * Deletes the backups that are no longer needed. Call after an uninstall has saved its receipts.
 */
export function cleanUpBackups(env: Environment, changes: FileChange[]): BackupReport {
  const receipts = readReceipts(env);
  const uninstalled = changes.filter(({ resolvedPath }) => !receipts.files[resolvedPath]);
  const report: BackupReport = { removed: uninstalled.filter(deleteOrKeepBackup).length, kept: [] };
  const needed = neededBackupNames(receipts);
  for (const { path } of listState(env, "backup")) {
    if (needed.has(basename(path))) continue;
    if (path.endsWith(ONLY_COPY_SUFFIX)) report.kept.push(path);
    else {
      removeFile(path);
      report.removed++;
    }
  }
  report.kept.sort();
  return report;
}
