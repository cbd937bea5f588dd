/** Merging two vaults both ways, whole or for chosen projects. Either vault may be a git tree. */
import { GLOBAL, ownerFolder } from "../../home/layout.ts";
import { type StoredProject, toStoredProject, withNamesOf } from "../../projects/projects.ts";
import { checksum } from "../../system/hash.ts";
import type { EarlierVersions, Vault } from "./vault.ts";
import { noteLink, settleLinks } from "./move_project.ts";
import { hasExpired } from "./file_metadata.ts";
import type { Audience } from "./folder_state.ts";
import { findItem, listItems, readTransfer } from "./outgoing.ts";
import {
  counterparts,
  dueLinks,
  finalId,
  isSame,
  mergeProjects,
  type Projects,
  readProjects,
  updateProject,
} from "./projects.ts";
import { orLeftBehind, type Outcome } from "./outcome.ts";
import { type Replica, withReplica } from "./replica.ts";

/** One of the two vaults, and what happens to it. */
export interface Side {
  vault: Vault;
  outcome: Outcome;
  earlier?(owner: string): EarlierVersions | undefined;
}

export type SessionFlow = "none" | "in" | "both";

export interface ReconcileOptions {
  ours: Side;
  theirs: Side;
  /** Who their side is, and the name that our sessions go there under. */
  audience: Audience;
  author?: string;
  /** Which way the sessions of one of our projects travel. */
  sessions(project: string): SessionFlow;
  /** The only projects of ours that take part. Without it all do, and the global records too. */
  projects?: string[];
  /** Whether neither folder has changed since the two were last in sync. `fingerprint` is ours. */
  isSettled?(theirOwner: string, fingerprint: string): boolean;
  noteSettled?(theirOwner: string, fingerprint: string): void;
}

/** Sends `to` the items of `from` that differ. `tried` stops a declined item from being sent again. */
async function offer(
  from: Replica,
  to: Replica,
  tried: Set<string>,
  { vault }: Side,
  withSessions: boolean,
): Promise<void> {
  // A purge goes first, so that what it covers is not passed on in the meantime.
  for (const item of listItems(from).sort((a, b) => Number(!!a.path) - Number(!!b.path))) {
    if (!withSessions && item.key.startsWith("sessions/")) continue;
    const theirs = findItem(to, item.key);
    const attempt = `${item.key} ${item.fingerprint}`;
    if (theirs?.fingerprint === item.fingerprint || tried.has(attempt)) continue;
    tried.add(attempt);
    if (!theirs && item.path === item.key && hasExpired(item, vault.expiry)) continue;
    const transfer = await readTransfer(from, item.key);
    if (transfer) await to.take(transfer);
  }
}

function fingerprintOf(replica: Replica, sessions: SessionFlow): string {
  const fingerprints = listItems(replica).map(({ key, fingerprint }) => key + fingerprint).sort();
  return checksum(`${replica.owner} ${sessions} ${fingerprints.join()}`);
}

/** Merges one of our folders, a project's or the global folder, with one of their folders, both ways. */
async function syncProject(
  options: ReconcileOptions,
  ourOwner: string,
  theirOwner: string,
): Promise<void> {
  const { ours, theirs, audience, author } = options;
  const sessions = options.sessions(ourOwner);
  const open = (side: Side, owner: string, work: (replica: Replica) => Promise<void>) => {
    const { vault, outcome } = side;
    const openOptions = {
      sessions: sessions !== "none",
      outcome,
      earlier: side.earlier?.(owner),
      ...side === ours && audience !== "self" && { audience, author },
    };
    return orLeftBehind(
      outcome,
      ownerFolder(owner),
      () => withReplica(vault, owner, openOptions, work),
    );
  };
  const problems = (): number => ours.outcome.leftBehind.length + theirs.outcome.leftBehind.length;
  const problemsBefore = problems();
  await open(ours, ourOwner, async (here) => {
    if (options.isSettled?.(theirOwner, fingerprintOf(here, sessions))) return;
    await open(theirs, theirOwner, async (there) => {
      const [taken, given] = [new Set<string>(), new Set<string>()];
      // A merge can make a conflict copy or uncover a purge, which the other side then lacks.
      for (let offers = -1; offers < taken.size + given.size;) {
        offers = taken.size + given.size;
        await offer(there, here, taken, ours, true);
        await offer(here, there, given, theirs, sessions === "both");
      }
    });
    if (problems() === problemsBefore) {
      options.noteSettled?.(theirOwner, fingerprintOf(here, sessions));
    }
  });
}

/** Merges what `from` says of each project into `to`, and into that side's vault. */
async function shareProjects(from: Projects, to: Projects, side: Side): Promise<void> {
  for (const [id, project] of from) {
    if (isSame(to.get(id), mergeProjects(to.get(id), project))) continue;
    const merge = (stored?: StoredProject): StoredProject => mergeProjects(stored, project);
    const merged = await updateProject(side.vault, id, side.outcome, merge);
    if (merged) to.set(id, merged);
  }
}

async function reconcileAll(
  options: ReconcileOptions,
  here: Projects,
  there: Projects,
): Promise<void> {
  const { ours, theirs } = options;
  await shareProjects(there, here, ours);
  for (const link of dueLinks(here)) {
    await ours.vault.linking(() => noteLink(ours.vault, here, link, ours.outcome));
  }
  await shareProjects(here, there, theirs);
  for (const { vault, outcome, earlier } of [ours, theirs]) {
    await settleLinks(vault, here, outcome, earlier);
  }
  for (const owner of new Set([GLOBAL, ...ours.vault.projects(), ...theirs.vault.projects()])) {
    if (finalId(here, owner) === owner) await syncProject(options, owner, owner);
  }
}

/** What they say of the project stays out: a link or a remote of theirs could draw another one in. */
async function reconcileProject(
  options: ReconcileOptions,
  id: string,
  here: Projects,
  there: Projects,
): Promise<string[]> {
  const project = here.get(id) ?? toStoredProject(id, {});
  const found = counterparts(id, here, there);
  const folders = found.length > 0 ? found : [id];
  const { vault, outcome } = options.theirs;
  for (const folder of folders) {
    const fresh = toStoredProject(folder, { id: folder, name: project.name });
    await updateProject(vault, folder, outcome, (stored = fresh) => withNamesOf(stored, project));
  }
  // What came from the last of them still has to reach the others.
  for (const folder of [...folders, ...folders.slice(0, -1)]) {
    await syncProject(options, id, folder);
  }
  return folders;
}

/** Gives the other side's projects that took no part. */
export async function reconcile(options: ReconcileOptions): Promise<StoredProject[]> {
  const { ours, theirs, projects } = options;
  const here = await readProjects(ours.vault, ours.outcome);
  const there = await readProjects(theirs.vault, theirs.outcome);
  if (!projects) {
    await reconcileAll(options, here, there);
    return [];
  }
  await settleLinks(ours.vault, here, ours.outcome, ours.earlier);
  const synced: string[] = [];
  for (const id of new Set(projects.map((id) => finalId(here, id)))) {
    synced.push(...await reconcileProject(options, id, here, there));
  }
  return [...there.values()].filter(({ id, linkedTo }) => !linkedTo && !synced.includes(id));
}
