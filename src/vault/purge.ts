/** Permanently removes a record or a session. */
import { markErasure } from "../home/cache/erasure.ts";
import type { Context } from "../home/context.ts";
import { prepareVault } from "../home/format.ts";
import { GLOBAL } from "../home/layout.ts";
import { cacheFolder, listState, statePath } from "../home/state.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import {
  exists,
  listFolder,
  listNames,
  removeFile,
  removeTree,
  statOf,
  writeAtomic,
} from "../system/files.ts";
import { changeLineages, lineageKeyOf, readLineages, readRecordTexts } from "./lineage_file.ts";
import { isProtectedText, NO_LINEAGE } from "./lineage.ts";
import { purgedVersionTest, recordPurge } from "./lineage_changes.ts";
import { conflictCopiesOf, storedAddresses } from "./records/related_files.ts";
import { recordPath } from "./records/files.ts";
import { eraseHistory, eraseVersions, historyTexts } from "./records/history.ts";
import { type RecordAddress, recordId } from "./records/record.ts";
import { withRecordsLock } from "./records/store.ts";
import { dependentSessions, eraseSession } from "./sessions/erasing.ts";
import { sessionPath, withSessionLock } from "./sessions/session.ts";
import { writeTombstone, writeTombstoneNamed } from "./tombstones.ts";

/** Matches the cache files that hold only session data, and are slow to rebuild. */
const SESSION_CACHE_FILES =
  /^(?:sessions(?:-compat)?\.sqlite|changes\.txt$|openings\.|digests$|activity\.json$)/;

/**
 * Deletes the caches derived from an owner's data or, with `from`, only from its records. Whole
 * files are deleted, because deleting rows would leave their terms in the index's free pages. For
 * the global owner this covers every project, since all their caches include global records.
 */
export function eraseDerived({ env }: Context, owner: string, from?: "records"): void {
  markErasure(env);
  for (const name of owner === GLOBAL ? listNames(cacheFolder(env)) : [owner]) {
    const folder = cacheFolder(env, name);
    const files = from && statOf(folder)?.isDirectory
      ? listFolder(folder).map(({ name }) => name)
      : [];
    if (!files.some((file) => SESSION_CACHE_FILES.test(file))) removeTree(folder);
    else {for (const file of files) {
        if (!SESSION_CACHE_FILES.test(file)) removeTree(`${folder}/${file}`);
      }}
  }
  // The prefilter's lists, which all projects share, have words from traps and lessons.
  removeTree(statePath(env, "prefilterWordList"));
  removeFile(statePath(env, "overviewPage"));
  removeFile(statePath(env, "syncNews", owner));
  // Truncate instead of deleting: a brief file is only regenerated if this state file exists.
  for (const { path } of listState(env, "briefFile", ...owner === GLOBAL ? [] : [owner])) {
    attempt(() => Deno.truncateSync(path));
  }
}

/** Leaves a marker that sync's local git repositories may hold erased text, and must be deleted. */
export function markSyncRepositoriesOutdated(env: Environment): void {
  writeAtomic(statePath(env, "syncErasure"), "", { durable: true });
}

/** Erases what is left of a purged record under the kinds that it had before. */
function eraseFormerKinds(env: Environment, owner: string, keys: string[]): void {
  if (keys.length === 0) return;
  const lineages = readLineages(env, owner);
  const inUse = new Set(storedAddresses(env, owner).map(lineageKeyOf));
  for (const key of keys) {
    if (!inUse.has(key)) writeTombstoneNamed(env, owner, key);
    const lineage = lineages.get(key) ?? NO_LINEAGE;
    eraseVersions(env, owner, key, purgedVersionTest(lineage, historyTexts(env, owner, key)));
  }
}

/**
 * Purges a record with its conflict copies and its earlier kinds. The caller holds the owner's
 * records lock. An agent's purge spares a copy that is a person's critical trap.
 */
export async function eraseRecord(
  env: Environment,
  address: RecordAddress,
  byPerson: boolean,
): Promise<void> {
  const { owner } = address;
  const copies = await conflictCopiesOf(env, address, readLineages(env, owner));
  const recordAndCopies = [address, ...copies].map((member) => ({
    member,
    texts: readRecordTexts(env, member),
  }))
    .filter(({ texts: { current } }, index) =>
      byPerson || index === 0 || !current || !isProtectedText(current)
    );
  const textsByKey = new Map(
    recordAndCopies.map(({ member, texts }) => [lineageKeyOf(member), texts]),
  );
  markSyncRepositoriesOutdated(env);
  const earlierKeys = changeLineages(env, owner, (all) => recordPurge(all, textsByKey, byPerson));
  eraseFormerKinds(env, owner, earlierKeys);
  // The record itself goes last, so that a purge which was killed can be run again.
  for (const { member } of recordAndCopies.reverse()) {
    writeTombstone(env, owner, recordId(member));
    eraseHistory(env, owner, lineageKeyOf(member));
    removeFile(recordPath(env, member));
  }
}

export async function purgeRecord(
  context: Context,
  address: RecordAddress,
  byPerson: boolean,
): Promise<void> {
  prepareVault(context);
  await withRecordsLock(context, address.owner, () => eraseRecord(context.env, address, byPerson));
  eraseDerived(context, address.owner, "records");
}

export interface Subagent {
  project: string;
  name: string;
  /** The name of the session that started the subagent. */
  parent: string;
}

/**
 * Purges a session with its subagents and dependent forks, and returns the names of those other
 * sessions.
 */
export async function purgeSession(
  context: Context,
  project: string,
  name: string,
  subagents: Subagent[],
): Promise<string[]> {
  const { env } = context;
  prepareVault(context);
  markSyncRepositoriesOutdated(env);
  const projectsByName = new Map([[name, project]]);
  for (const [session, owner] of projectsByName) {
    for (const other of dependentSessions(env, owner, session)) projectsByName.set(other, owner);
    for (const subagent of subagents.filter(({ parent }) => parent === session)) {
      // An earlier purge in the same command may already have removed the subagent.
      const isStored = exists(sessionPath(env, subagent.project, subagent.name));
      if (isStored && !projectsByName.has(subagent.name)) {
        projectsByName.set(subagent.name, subagent.project);
      }
    }
  }
  // The session itself goes last, so that a purge which was killed can be run again.
  for (const [session, owner] of [...projectsByName].reverse()) {
    await withSessionLock(context, session, () => {
      writeTombstone(env, owner, session);
      eraseSession(env, owner, session);
    });
  }
  for (const owner of new Set(projectsByName.values())) eraseDerived(context, owner);
  return [...projectsByName.keys()].slice(1);
}
