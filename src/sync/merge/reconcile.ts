/** Merging two vaults both ways, whole or for chosen projects. Either vault may be a git tree. */
import { GLOBAL, ownerFolder } from "../../home/layout.ts";
import {
  type StoredProject,
  toStoredProject,
  withRemotesAndRootsOf,
} from "../../projects/projects.ts";
import { checksum } from "../../system/hash.ts";
import type { EarlierVersions, Vault } from "./vault.ts";
import { moveLinkedProjects, recordLink } from "./move_project.ts";
import { hasExpired } from "./file_metadata.ts";
import type { Audience } from "./folder_state.ts";
import { findItem, listItems, readTransfer } from "./outgoing.ts";
import {
  findMissingLinks,
  isSameProjectFile,
  matchingProjectIds,
  mergeProjects,
  type Projects,
  readProjects,
  resolveLinks,
  updateProject,
} from "./projects.ts";
import { type MergeOutcome, orLeftBehind } from "./outcome.ts";
import { type Replica, withReplica } from "./replica.ts";

/** One of the two vaults, and the outcome that collects its changes. */
export interface Side {
  vault: Vault;
  outcome: MergeOutcome;
  /** See `migrations/missing_lineage.ts`. */
  earlier?(owner: string): EarlierVersions | undefined;
}

export type SessionFlow = "none" | "in" | "both";

export interface ReconcileOptions {
  ours: Side;
  theirs: Side;
  /** Who can read their side. */
  audience: Audience;
  /** The author name to put in our sessions when they go to other people. */
  author?: string;
  /** Returns the direction in which the sessions of one of our projects are synced. */
  sessions(project: string): SessionFlow;
  /** Our projects to sync. If absent, all projects and the global records are synced. */
  projects?: string[];
  /** Whether neither folder has changed since the two were last in sync. `fingerprint` is ours. */
  isInSync?(theirOwner: string, fingerprint: string): boolean;
  /** Called when two folders have been synced without a problem. */
  markInSync?(theirOwner: string, fingerprint: string): void;
}

/**
 * Sends `to` the items of `from` that differ. `tried` stops a declined item from being sent again.
 */
async function sendDifferences(
  from: Replica,
  to: Replica,
  tried: Set<string>,
  { vault }: Side,
  withSessions: boolean,
): Promise<void> {
  // Purges (items without a path) go first, so that purged text is not passed on in the meantime.
  for (const item of listItems(from).sort((a, b) => Number(!!a.path) - Number(!!b.path))) {
    if (!withSessions && item.key.startsWith("sessions/")) continue;
    const theirs = findItem(to, item.key);
    const attempt = `${item.key} ${item.fingerprint}`;
    if (theirs?.fingerprint === item.fingerprint || tried.has(attempt)) continue;
    tried.add(attempt);
    if (!theirs && item.path === item.key && hasExpired(item, vault.expiry)) continue;
    const transfer = await readTransfer(from, item.key);
    if (transfer) await to.receive(transfer);
  }
}

function fingerprintOf(replica: Replica, sessions: SessionFlow): string {
  const fingerprints = listItems(replica).map(({ key, fingerprint }) => key + fingerprint).sort();
  return checksum(`${replica.owner} ${sessions} ${fingerprints.join()}`);
}

/**
 * Merges one of our folders, a project's or the global folder, with one of their folders, both
 * ways.
 */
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
  const problemCount = (): number =>
    ours.outcome.leftBehind.length + theirs.outcome.leftBehind.length;
  const problemsBefore = problemCount();
  await open(ours, ourOwner, async (here) => {
    if (options.isInSync?.(theirOwner, fingerprintOf(here, sessions))) return;
    await open(theirs, theirOwner, async (there) => {
      const [triedIncoming, triedOutgoing] = [new Set<string>(), new Set<string>()];
      // A merge can make a conflict copy or uncover a purge, which the other side then lacks.
      for (let triedCount = -1; triedCount < triedIncoming.size + triedOutgoing.size;) {
        triedCount = triedIncoming.size + triedOutgoing.size;
        await sendDifferences(there, here, triedIncoming, ours, true);
        await sendDifferences(here, there, triedOutgoing, theirs, sessions === "both");
      }
    });
    if (problemCount() === problemsBefore) {
      options.markInSync?.(theirOwner, fingerprintOf(here, sessions));
    }
  });
}

/** Merges each project in `from` into the map `to`, and writes the result to `side`'s vault. */
async function mergeProjectFiles(from: Projects, to: Projects, side: Side): Promise<void> {
  for (const [id, project] of from) {
    if (isSameProjectFile(to.get(id), mergeProjects(to.get(id), project))) continue;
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
  await mergeProjectFiles(there, here, ours);
  for (const link of findMissingLinks(here)) {
    await ours.vault.withLinkLock(() => recordLink(ours.vault, here, link, ours.outcome));
  }
  await mergeProjectFiles(here, there, theirs);
  for (const { vault, outcome, earlier } of [ours, theirs]) {
    await moveLinkedProjects(vault, here, outcome, earlier);
  }
  for (const owner of new Set([GLOBAL, ...ours.vault.projects(), ...theirs.vault.projects()])) {
    if (resolveLinks(here, owner) === owner) await syncProject(options, owner, owner);
  }
}

/**
 * Syncs one chosen project, and returns its ids on their side. Their `project.json` is not merged
 * into ours, because a link or a remote in it could pull another project into the sync.
 */
async function reconcileProject(
  options: ReconcileOptions,
  id: string,
  here: Projects,
  there: Projects,
): Promise<string[]> {
  const project = here.get(id) ?? toStoredProject(id, {});
  const matchingIds = matchingProjectIds(id, here, there);
  const folders = matchingIds.length > 0 ? matchingIds : [id];
  const { vault, outcome } = options.theirs;
  for (const folder of folders) {
    const fresh = toStoredProject(folder, { id: folder, name: project.name });
    await updateProject(
      vault,
      folder,
      outcome,
      (stored = fresh) => withRemotesAndRootsOf(stored, project),
    );
  }
  // Sync all but the last folder a second time, so that they get what the later folders brought.
  for (const folder of [...folders, ...folders.slice(0, -1)]) {
    await syncProject(options, id, folder);
  }
  return folders;
}

/** Merges the two vaults both ways, and returns the other side's projects that were not synced. */
export async function reconcile(options: ReconcileOptions): Promise<StoredProject[]> {
  const { ours, theirs, projects } = options;
  const here = await readProjects(ours.vault, ours.outcome);
  const there = await readProjects(theirs.vault, theirs.outcome);
  if (!projects) {
    await reconcileAll(options, here, there);
    return [];
  }
  await moveLinkedProjects(ours.vault, here, ours.outcome, ours.earlier);
  const synced: string[] = [];
  for (const id of new Set(projects.map((id) => resolveLinks(here, id)))) {
    synced.push(...await reconcileProject(options, id, here, there));
  }
  return [...there.values()].filter(({ id, linkedTo }) => !linkedTo && !synced.includes(id));
}
