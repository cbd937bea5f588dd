/**
 * Runs `gc --redact` on the files of one owner (a project, or the global folder). Each redacted
 * file is flagged in its lineage, the metadata that sync exchanges, so that other vaults redact it
 * too.
 */
import { relative } from "pathe";
import type { Context } from "../home/context.ts";
import { ownerPath, vaultPath } from "../home/layout.ts";
import { listState } from "../home/state.ts";
import { attempt, describeError } from "../system/errors.ts";
import { listFolder, listNames, realPath, TEMPORARY_SUFFIX, writeAtomic } from "../system/files.ts";
import { randomId } from "../system/hash.ts";
import { decodeStrictly } from "../system/stdio.ts";
import { REDACTED_MARK } from "../text/redact.ts";
import { redactLines, type Redactor, redactRecordBytes, redactRecordText } from "./redact_file.ts";
import { changeLineages, lineageKeyOf } from "./lineage_file.ts";
import { withLogLock } from "./event_log.ts";
import { knownVersions, NO_LINEAGE, withRedactions } from "./lineage.ts";
import { formerKeys } from "./lineage_changes.ts";
import { eraseDerived, markSyncRepositoriesOutdated } from "./purge.ts";
import { storedAddresses } from "./records/related_files.ts";
import { recordPath } from "./records/files.ts";
import { historyKeys, rewriteHistory } from "./records/history.ts";
import { withRecordsLock } from "./records/store.ts";
import { type Renamed, renameRecordsNamedAfterSecrets } from "./secret_names.ts";
import { sessionNames, sessionPath, withSessionLock } from "./sessions/session.ts";
import { hashedRecordKey } from "./tombstones.ts";

export interface RedactionResult {
  /** The files that held secrets, by path in the vault, with a description of each secret. */
  files: { path: string; removed: string[] }[];
  /** How many earlier versions of records held secrets. */
  versions: number;
  /** The records whose file names were made from a title with a secret. */
  renamed: Renamed[];
  skipped: { path: string; problem: string }[];
}

export async function redactOwner(
  context: Context,
  owner: string,
  dryRun: boolean,
): Promise<RedactionResult> {
  const { env } = context;
  const result: RedactionResult = { files: [], versions: 0, renamed: [], skipped: [] };
  /**
   * Maps each redacted file's sync key to whether this run, and not an earlier run, redacted it.
   */
  const isNewByKey = new Map<string, boolean>();
  const relativePath = (path: string): string => path.replace(`${vaultPath(env)}/`, "");
  /** Runs `work` on one file or folder. An error is added to `skipped`, and the run continues. */
  const orSkip = (path: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      result.skipped.push({ path: relativePath(path), problem: describeError(error) });
    }
  };
  const rewrite = (path: string, redactor: Redactor, key?: string): void =>
    orSkip(path, () => {
      const removed: string[] = [];
      const text = decodeStrictly(Deno.readFileSync(path), "The file");
      const cleaned = redactor(text, removed);
      const isChanged = removed.length > 0;
      if (key && (isChanged || cleaned.includes(REDACTED_MARK))) isNewByKey.set(key, isChanged);
      if (!isChanged) return;
      if (!dryRun) writeAtomic(realPath(path), cleaned, { durable: true });
      result.files.push({ path: relativePath(path), removed: [...new Set(removed)] });
    });
  const rewriteFolder = (
    folder: string,
    redactor: Redactor,
    keyAt: (path: string) => string | undefined,
  ): void =>
    orSkip(folder, () => {
      for (const { name, isDirectory } of listFolder(folder)) {
        const path = `${folder}/${name}`;
        if (name[0] === "." || name.endsWith(TEMPORARY_SUFFIX)) continue;
        if (isDirectory) rewriteFolder(path, redactor, keyAt);
        else rewrite(path, redactor, keyAt(path));
      }
    });

  await withRecordsLock(context, owner, async () => {
    const addresses = attempt(() => storedAddresses(env, owner)) ?? [];
    result.renamed = await renameRecordsNamedAfterSecrets(context, addresses, dryRun);
    const keys = new Map(
      [...addresses, ...result.renamed.map(({ to }) => to)]
        .map((address) => [recordPath(env, address), lineageKeyOf(address)]),
    );
    rewriteFolder(ownerPath(env, owner, "records"), redactRecordText, (path) => keys.get(path));
    for (const key of historyKeys(env, owner)) {
      const changedCount = rewriteHistory(env, owner, key, redactRecordBytes, dryRun);
      if (changedCount > 0) isNewByKey.set(key, true);
      result.versions += changedCount;
    }
  });
  const log = ownerPath(env, owner, "log");
  if (listNames(log).length > 0) {
    const keyAt = (path: string): string => hashedRecordKey(relative(ownerPath(env, owner), path));
    await withLogLock(context, owner, () => rewriteFolder(log, redactLines, keyAt));
  }
  for (const name of sessionNames(env, owner)) {
    const path = sessionPath(env, owner, name);
    await withSessionLock(context, name, () => rewrite(path, redactLines, hashedRecordKey(name)));
  }
  for (const { path } of listState(env, "heldEntries", owner)) rewrite(path, redactLines);
  if (dryRun) return result;
  if (isNewByKey.size > 0) {
    await withRecordsLock(
      context,
      owner,
      () => markRedactedInLineages(context, owner, isNewByKey),
    );
  }
  if (result.files.length + result.renamed.length > 0) eraseDerived(context, owner);
  return result;
}

/**
 * Adds a random id to the lineage of each redacted file. A vault that receives an id it has not
 * seen redacts its own copy. A file that carryover 0.2.0 redacted has no id yet, and gets its first
 * now.
 */
function markRedactedInLineages(
  { env }: Context,
  owner: string,
  isNewByKey: Map<string, boolean>,
): void {
  changeLineages(env, owner, (lineages) => {
    const keysToMark = [...isNewByKey].filter(([key, isNew]) =>
      isNew || !lineages.get(key)?.redacted
    );
    if (keysToMark.length > 0) markSyncRepositoriesOutdated(env);
    // A record's key changes with its kind (trap, fact…). Another machine may still hold old
    // versions under the previous key, so that key is flagged too.
    const versions = keysToMark.flatMap(([key]) => knownVersions(lineages.get(key) ?? NO_LINEAGE));
    for (
      const key of new Set([...keysToMark.map(([key]) => key), ...formerKeys(lineages, versions)])
    ) {
      lineages.set(key, withRedactions(lineages.get(key) ?? NO_LINEAGE, [randomId()]));
    }
  });
}
