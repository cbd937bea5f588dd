/** Removing a record or a session for good. */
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
import { changeLineages, keyOf, readLineages, textsOf } from "./deletions.ts";
import { isProtectedText, NO_LINEAGE } from "./lineage.ts";
import { notePurge, purgedVersionTest } from "./lineage_changes.ts";
import { copiesOfRecord, storedAddresses } from "./records/family.ts";
import { recordPath } from "./records/files.ts";
import { eraseHistory, eraseVersions, textsUnder } from "./records/history.ts";
import { type Address, recordId } from "./records/record.ts";
import { withRecordsLock } from "./records/store.ts";
import { dependentSessions, eraseSession } from "./sessions/erasing.ts";
import { sessionPath, withSessionLock } from "./sessions/session.ts";
import { writeTombstone, writeTombstoneNamed } from "./tombstones.ts";

/** The caches that hold nothing of a record, and are slow to make again. */
const OF_SESSIONS = /^(?:sessions(?:-compat)?\.sqlite|changes\.txt$|openings\.|digests$)/;

/**
 * Deletes all that was derived from an owner, or from its records alone. Deleting rows would leave
 * their terms in the index's free pages. Every project's caches draw on the global records.
 */
export function eraseDerived({ env }: Context, owner: string, from?: "records"): void {
  for (const name of owner === GLOBAL ? listNames(cacheFolder(env)) : [owner]) {
    const folder = cacheFolder(env, name);
    const files = from && statOf(folder)?.isDirectory
      ? listFolder(folder).map(({ name }) => name)
      : [];
    if (!files.some((file) => OF_SESSIONS.test(file))) removeTree(folder);
    else for (const file of files) if (!OF_SESSIONS.test(file)) removeTree(`${folder}/${file}`);
  }
  removeFile(statePath(env, "overview"));
  removeFile(statePath(env, "syncNews", owner));
  // Emptied, not removed: its presence is what asks for it to be written again.
  for (const { path } of listState(env, "briefFile", ...owner === GLOBAL ? [] : [owner])) {
    attempt(() => Deno.truncateSync(path));
  }
}

/** Notes that the git repositories which sync keeps may hold erased text, and have to go. */
export function noteErasure(env: Environment): void {
  writeAtomic(statePath(env, "syncErasure"), "", { durable: true });
}

/** Erases what is left of a purged record under the kinds that it had before. */
function eraseFormerKinds(env: Environment, owner: string, keys: string[]): void {
  if (keys.length === 0) return;
  const lineages = readLineages(env, owner);
  const inUse = new Set(storedAddresses(env, owner).map(keyOf));
  for (const key of keys) {
    if (!inUse.has(key)) writeTombstoneNamed(env, owner, key);
    const lineage = lineages.get(key) ?? NO_LINEAGE;
    eraseVersions(env, owner, key, purgedVersionTest(lineage, textsUnder(env, owner, key)));
  }
}

/**
 * Purges a record with its conflict copies and its earlier kinds. The caller holds the owner's records
 * lock. An agent's purge spares a copy that is a person's critical trap.
 */
export async function eraseRecord(
  env: Environment,
  address: Address,
  byPerson: boolean,
): Promise<void> {
  const { owner } = address;
  const copies = await copiesOfRecord(env, address, readLineages(env, owner));
  const family = [address, ...copies].map((member) => ({ member, texts: textsOf(env, member) }))
    .filter(({ texts: { current } }, index) =>
      byPerson || index === 0 || !current || !isProtectedText(current)
    );
  const textsByKey = new Map(family.map(({ member, texts }) => [keyOf(member), texts]));
  noteErasure(env);
  const former = changeLineages(env, owner, (all) => notePurge(all, textsByKey, byPerson));
  eraseFormerKinds(env, owner, former);
  // The record itself goes last, so that a purge which was killed can be run again.
  for (const { member } of family.reverse()) {
    writeTombstone(env, owner, recordId(member));
    eraseHistory(env, owner, keyOf(member));
    removeFile(recordPath(env, member));
  }
}

export async function purgeRecord(
  context: Context,
  address: Address,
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

/** Purges a session, and gives the names of the sessions that went with it. */
export async function purgeSession(
  context: Context,
  project: string,
  name: string,
  subagents: Subagent[],
): Promise<string[]> {
  const { env } = context;
  prepareVault(context);
  noteErasure(env);
  const projectsByName = new Map([[name, project]]);
  for (const [session, owner] of projectsByName) {
    for (const other of dependentSessions(env, owner, session)) projectsByName.set(other, owner);
    for (const subagent of subagents.filter(({ parent }) => parent === session)) {
      // An earlier purge of the same command may have taken the subagent.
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
