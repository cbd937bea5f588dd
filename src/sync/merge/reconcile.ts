/** Bringing two vaults into step, all of them or chosen projects alone. Either may be a git tree. */
import { GLOBAL, ownerFolder } from "../../home/layout.ts";
import { type StoredProject, toStoredProject, withNamesOf } from "../../projects/projects.ts";
import { checksum } from "../../system/hash.ts";
import type { EarlierVersions, Vault } from "./vault.ts";
import { noteLink, settleLinks } from "./move_project.ts";
import { hasExpired } from "./file_metadata.ts";
import type { Audience } from "./personal.ts";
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
export interface Party {
  vault: Vault;
  outcome: Outcome;
  earlier?(owner: string): EarlierVersions | undefined;
}

export type SessionFlow = "none" | "in" | "both";

export interface Meeting {
  ours: Party;
  theirs: Party;
  /** Who their side is, and the name that our sessions go there under. */
  audience: Audience;
  author?: string;
  /** Which way the sessions of one of our projects travel. */
  sessions(project: string): SessionFlow;
  /** The only projects of ours that take part. Without it all do, and the global records too. */
  projects?: string[];
  /** Whether their folder is as it was when ours last had this print, and both were in step. */
  isSettled?(theirOwner: string, print: string): boolean;
  noteSettled?(theirOwner: string, print: string): void;
}

/** Gives `to` what `from` has and it lacks. `tried` keeps what was declined from being offered again. */
async function offer(
  from: Replica,
  to: Replica,
  tried: Set<string>,
  { vault }: Party,
  withSessions: boolean,
): Promise<void> {
  // A purge goes first, so that what it covers is not passed on in the meantime.
  for (const item of from.items().sort((a, b) => Number(!!a.path) - Number(!!b.path))) {
    if (!withSessions && item.key.startsWith("sessions/")) continue;
    const theirs = to.item(item.key);
    const attempt = `${item.key} ${item.print}`;
    if (theirs?.print === item.print || tried.has(attempt)) continue;
    tried.add(attempt);
    if (!theirs && item.path === item.key && hasExpired(item, vault.expiry)) continue;
    const parcel = await from.give(item.key);
    if (parcel) await to.take(parcel);
  }
}

function printOf(replica: Replica, sessions: SessionFlow): string {
  const prints = replica.items().map(({ key, print }) => key + print).sort();
  return checksum(`${replica.owner} ${sessions} ${prints.join()}`);
}

async function meet(meeting: Meeting, ourOwner: string, theirOwner: string): Promise<void> {
  const { ours, theirs, audience, author } = meeting;
  const sessions = meeting.sessions(ourOwner);
  const open = (party: Party, owner: string, work: (replica: Replica) => Promise<void>) => {
    const { vault, outcome } = party;
    const options = {
      sessions: sessions !== "none",
      outcome,
      earlier: party.earlier?.(owner),
      ...party === ours && audience !== "self" && { audience, author },
    };
    return orLeftBehind(
      outcome,
      ownerFolder(owner),
      () => withReplica(vault, owner, options, work),
    );
  };
  const problems = (): number => ours.outcome.leftBehind.length + theirs.outcome.leftBehind.length;
  const problemsBefore = problems();
  await open(ours, ourOwner, async (here) => {
    if (meeting.isSettled?.(theirOwner, printOf(here, sessions))) return;
    await open(theirs, theirOwner, async (there) => {
      const [taken, given] = [new Set<string>(), new Set<string>()];
      // A merge can make a conflict copy or uncover a purge, which the other side then lacks.
      for (let offers = -1; offers < taken.size + given.size;) {
        offers = taken.size + given.size;
        await offer(there, here, taken, ours, true);
        await offer(here, there, given, theirs, sessions === "both");
      }
    });
    if (problems() === problemsBefore) meeting.noteSettled?.(theirOwner, printOf(here, sessions));
  });
}

/** Merges what `from` says of each project into `to`, and into that party's vault. */
async function shareProjects(from: Projects, to: Projects, party: Party): Promise<void> {
  for (const [id, project] of from) {
    if (isSame(to.get(id), mergeProjects(to.get(id), project))) continue;
    const merge = (stored?: StoredProject): StoredProject => mergeProjects(stored, project);
    const merged = await updateProject(party.vault, id, party.outcome, merge);
    if (merged) to.set(id, merged);
  }
}

async function reconcileAll(meeting: Meeting, here: Projects, there: Projects): Promise<void> {
  const { ours, theirs } = meeting;
  await shareProjects(there, here, ours);
  for (const link of dueLinks(here)) {
    await ours.vault.linking(() => noteLink(ours.vault, here, link, ours.outcome));
  }
  await shareProjects(here, there, theirs);
  for (const { vault, outcome, earlier } of [ours, theirs]) {
    await settleLinks(vault, here, outcome, earlier);
  }
  for (const owner of new Set([GLOBAL, ...ours.vault.projects(), ...theirs.vault.projects()])) {
    if (finalId(here, owner) === owner) await meet(meeting, owner, owner);
  }
}

/** What they say of the project stays out: a link or a remote of theirs could draw another one in. */
async function reconcileProject(
  meeting: Meeting,
  id: string,
  here: Projects,
  there: Projects,
): Promise<string[]> {
  const project = here.get(id) ?? toStoredProject(id, {});
  const found = counterparts(id, here, there);
  const folders = found.length > 0 ? found : [id];
  const { vault, outcome } = meeting.theirs;
  for (const folder of folders) {
    const fresh = toStoredProject(folder, { id: folder, name: project.name });
    await updateProject(vault, folder, outcome, (stored = fresh) => withNamesOf(stored, project));
  }
  // What came from the last of them still has to reach the others.
  for (const folder of [...folders, ...folders.slice(0, -1)]) await meet(meeting, id, folder);
  return folders;
}

/** Gives the other side's projects that took no part. */
export async function reconcile(meeting: Meeting): Promise<StoredProject[]> {
  const { ours, theirs, projects } = meeting;
  const here = await readProjects(ours.vault, ours.outcome);
  const there = await readProjects(theirs.vault, theirs.outcome);
  if (!projects) {
    await reconcileAll(meeting, here, there);
    return [];
  }
  await settleLinks(ours.vault, here, ours.outcome, ours.earlier);
  const met: string[] = [];
  for (const id of new Set(projects.map((id) => finalId(here, id)))) {
    met.push(...await reconcileProject(meeting, id, here, there));
  }
  return [...there.values()].filter(({ id, linkedTo }) => !linkedTo && !met.includes(id));
}
