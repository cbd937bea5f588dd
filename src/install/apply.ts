/**
 * Writes a plan to disk. The receipts are saved before any file changes, so that an install that is
 * killed halfway can still be uninstalled.
 */
import { dirname } from "pathe";
import { type Environment, isWithin } from "../system/environment.ts";
import { attempt, describeError, Failure } from "../system/errors.ts";
import {
  exists,
  modeOf,
  readBytes,
  realPath,
  removeFile,
  TEMPORARY_SUFFIX,
  writeAtomic,
} from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { sameBytes } from "../system/text.ts";
import { ONLY_COPY_SUFFIX } from "./backups.ts";
import type { Plan } from "./plan.ts";
import type { FileChange } from "./plan_file.ts";
import { backUp, type Receipts, writeReceipts } from "./receipts.ts";

/**
 * Backs up a file if necessary, and updates `receipts` for a change that is about to be written.
 */
function backUpAndRecord(env: Environment, receipts: Receipts, change: FileChange): void {
  const { resolvedPath, before, after, receipt } = change;
  const backupSuffix = checksum(resolvedPath).slice(-6) +
    (change.needsBackup ? ONLY_COPY_SUFFIX : "");
  const isFirstChange = !receipt || !before || (change.needsBackup && receipt.backup === undefined);
  const backup = before && ((isFirstChange && after) || change.needsBackup)
    ? backUp(env, resolvedPath, before, backupSuffix)
    : undefined;
  if (!after || !change.stillUsed) return;
  const baseReceipt = isFirstChange ? { backup, mode: modeOf(resolvedPath) ?? 0o644 } : receipt;
  // If the user has edited the file since the last install, the backup is out of date. An empty
  // `pristine` list keeps an uninstall from restoring the backup over those edits.
  const canTrustBackup = isFirstChange || change.needsBackup ||
    receipt.pristine.includes(checksum(before));
  receipts.files[resolvedPath] = {
    ...baseReceipt,
    pristine: canTrustBackup
      ? [...!isFirstChange && !change.needsBackup ? [checksum(before)] : [], checksum(after)]
      : [],
  };
  for (let folder = dirname(resolvedPath); !exists(folder); folder = dirname(folder)) {
    if (!receipts.folders.includes(folder)) receipts.folders.push(folder);
  }
}

function writeChange({ resolvedPath, before, after, mode, executable }: FileChange): void {
  const assertUnchangedSincePlan = (): void => {
    if (sameBytes(before, readBytes(resolvedPath))) return;
    throw new Failure("BUSY", "another program keeps changing it");
  };
  if (after) {
    Deno.mkdirSync(dirname(resolvedPath), { recursive: true, mode: 0o755 });
    writeAtomic(resolvedPath, after, {
      mode,
      newMode: executable ? 0o755 : 0o644,
      durable: !!before,
      locked: true,
      beforeRename: assertUnchangedSincePlan,
    });
  } else {
    assertUnchangedSincePlan();
    removeFile(resolvedPath);
  }
}

/** Removes the folders that an install created and that are now empty. */
function removeEmptyFolders({ intent: { site }, changes }: Plan, receipts: Receipts): void {
  // Without a receipt, assume that an install created any folder that held only carryover's file.
  const deletedWithoutReceipt = changes.filter(({ receipt, outcome, after }) =>
    !receipt && outcome === "change" && !after
  );
  const folders = [...receipts.folders];
  const root = realPath(site.root);
  for (const { resolvedPath } of deletedWithoutReceipt) {
    for (
      let folder = dirname(resolvedPath);
      isWithin(dirname(folder), root);
      folder = dirname(folder)
    ) {
      folders.push(folder);
    }
  }
  const releasedFiles = changes.filter(({ stillUsed }) => !stillUsed).map((
    { resolvedPath },
  ) => resolvedPath);
  for (const folder of folders.sort((a, b) => b.length - a.length)) {
    if (releasedFiles.some((path) => isWithin(path, folder))) {
      attempt(() => Deno.removeSync(folder));
    }
  }
  receipts.folders = receipts.folders.filter(exists);
}

/**
 * Writes the plan's changes, and marks any change that fails as refused. Returns true if another
 * program changed a file after the plan was made, in which case the caller should plan again.
 */
export function applyPlan(plan: Plan): boolean {
  const { env } = plan.intent.site;
  const receipts = structuredClone(plan.receipts);
  const pending = plan.changes.filter(({ outcome }) => outcome === "change");
  let savedJson = JSON.stringify(receipts);
  const saveReceipts = (): void => {
    if (JSON.stringify(receipts) !== savedJson) writeReceipts(env, receipts);
    savedJson = JSON.stringify(receipts);
  };
  for (const change of pending) backUpAndRecord(env, receipts, change);
  if (!plan.intent.remove) receipts.installations = plan.installations;
  saveReceipts();
  let hadConcurrentEdit = false;
  for (const change of plan.changes) {
    try {
      attempt(() => Deno.removeSync(change.resolvedPath + TEMPORARY_SUFFIX));
      if (change.outcome === "change") writeChange(change);
      if (!change.stillUsed && change.outcome !== "refused") {
        delete receipts.files[change.resolvedPath];
      }
    } catch (error) {
      hadConcurrentEdit ||= error instanceof Failure;
      Object.assign(change, { outcome: "refused", reason: describeError(error) });
      if (change.receipt) receipts.files[change.resolvedPath] = change.receipt;
      else delete receipts.files[change.resolvedPath];
    }
  }
  removeEmptyFolders(plan, receipts);
  receipts.installations = plan.installations;
  saveReceipts();
  return hadConcurrentEdit;
}
