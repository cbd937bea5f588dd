/** `gc --redact` for the files of one owner. The lineage then asks every other side to do the same. */
import { relative } from "pathe";
import type { Context } from "../home/context.ts";
import { ownerPath, vaultPath } from "../home/layout.ts";
import { listState } from "../home/state.ts";
import { attempt, describeError } from "../system/errors.ts";
import { listFolder, listNames, realPath, TEMPORARY, writeAtomic } from "../system/files.ts";
import { randomId } from "../system/hash.ts";
import { decodeStrictly } from "../system/stdio.ts";
import { MARK } from "../text/redact.ts";
import { type Cleaner, cleanLines, cleanRecord, cleanVersion } from "./cleaning.ts";
import { changeLineages, keyOf } from "./deletions.ts";
import { withLogLock } from "./event_log.ts";
import { knownTo, NO_LINEAGE, withRedactions } from "./lineage.ts";
import { formerKeys } from "./lineage_changes.ts";
import { eraseDerived, noteErasure } from "./purge.ts";
import { storedAddresses } from "./records/family.ts";
import { recordPath } from "./records/files.ts";
import { historyKeys, rewriteHistory } from "./records/history.ts";
import { withRecordsLock } from "./records/store.ts";
import { type Renamed, renameSecretNames } from "./secret_names.ts";
import { sessionNames, sessionPath, withSessionLock } from "./sessions/session.ts";
import { tombstoneName } from "./tombstones.ts";

export interface Redacted {
  /** The files that held secrets, by their paths in the vault, and what those were. */
  files: { path: string; removed: string[] }[];
  /** How many earlier versions of records held some. */
  versions: number;
  /** The records whose file names were made from a title with a secret. */
  renamed: Renamed[];
  skipped: { path: string; problem: string }[];
}

export async function redactOwner(
  context: Context,
  owner: string,
  dryRun: boolean,
): Promise<Redacted> {
  const { env } = context;
  const result: Redacted = { files: [], versions: 0, renamed: [], skipped: [] };
  /** By lineage key: true where a secret is removed now, and false where one was removed earlier. */
  const concerned = new Map<string, boolean>();
  const shown = (path: string): string => path.replace(`${vaultPath(env)}/`, "");
  /** One file or folder that cannot be read is named, and stops nothing. */
  const tolerantly = (path: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      result.skipped.push({ path: shown(path), problem: describeError(error) });
    }
  };
  const rewrite = (path: string, clean: Cleaner, key?: string): void =>
    tolerantly(path, () => {
      const removed: string[] = [];
      const text = decodeStrictly(Deno.readFileSync(path), "The file");
      const cleaned = clean(text, removed);
      const isChanged = removed.length > 0;
      if (key && (isChanged || cleaned.includes(MARK))) concerned.set(key, isChanged);
      if (!isChanged) return;
      if (!dryRun) writeAtomic(realPath(path), cleaned, { durable: true });
      result.files.push({ path: shown(path), removed: [...new Set(removed)] });
    });
  const rewriteFolder = (
    folder: string,
    clean: Cleaner,
    keyAt: (path: string) => string | undefined,
  ): void =>
    tolerantly(folder, () => {
      for (const { name, isDirectory } of listFolder(folder)) {
        const path = `${folder}/${name}`;
        if (name[0] === "." || name.endsWith(TEMPORARY)) continue;
        if (isDirectory) rewriteFolder(path, clean, keyAt);
        else rewrite(path, clean, keyAt(path));
      }
    });

  await withRecordsLock(context, owner, async () => {
    const addresses = attempt(() => storedAddresses(env, owner)) ?? [];
    result.renamed = await renameSecretNames(context, addresses, dryRun);
    const keys = new Map(
      [...addresses, ...result.renamed.map(({ to }) => to)]
        .map((address) => [recordPath(env, address), keyOf(address)]),
    );
    rewriteFolder(ownerPath(env, owner, "records"), cleanRecord, (path) => keys.get(path));
    for (const key of historyKeys(env, owner)) {
      const changed = rewriteHistory(env, owner, key, cleanVersion, dryRun);
      if (changed > 0) concerned.set(key, true);
      result.versions += changed;
    }
  });
  const log = ownerPath(env, owner, "log");
  if (listNames(log).length > 0) {
    const keyAt = (path: string): string => tombstoneName(relative(ownerPath(env, owner), path));
    await withLogLock(context, owner, () => rewriteFolder(log, cleanLines, keyAt));
  }
  for (const name of sessionNames(env, owner)) {
    const path = sessionPath(env, owner, name);
    await withSessionLock(context, name, () => rewrite(path, cleanLines, tombstoneName(name)));
  }
  for (const { path } of listState(env, "held", owner)) rewrite(path, cleanLines);
  if (dryRun) return result;
  if (concerned.size > 0) {
    await withRecordsLock(context, owner, () => mark(context, owner, concerned));
  }
  if (result.files.length + result.renamed.length > 0) eraseDerived(context, owner);
  return result;
}

/** A file that was redacted earlier gets a mark once, since 0.2.0 left its other copies as they were. */
function mark({ env }: Context, owner: string, concerned: Map<string, boolean>): void {
  changeLineages(env, owner, (lineages) => {
    const due = [...concerned].filter(([key, isNew]) => isNew || !lineages.get(key)?.redacted);
    if (due.length > 0) noteErasure(env);
    // Another machine may keep earlier versions under the key that a record had as another kind.
    const versions = due.flatMap(([key]) => knownTo(lineages.get(key) ?? NO_LINEAGE));
    for (const key of new Set([...due.map(([key]) => key), ...formerKeys(lineages, versions)])) {
      lineages.set(key, withRedactions(lineages.get(key) ?? NO_LINEAGE, [randomId()]));
    }
  });
}
