/** Merges `project.json` files, and works out which projects of two vaults are the same project. */
import { ownerFolder } from "../../home/layout.ts";
import {
  PROJECT_FILE,
  serialiseProject,
  type StoredProject,
  toStoredProject,
  withRemotesAndRootsOf,
} from "../../projects/projects.ts";
import { isFields, parseJsonWithDepthLimit } from "../../system/json.ts";
import { LIMITS } from "../../system/limits.ts";
import { decode, encode } from "../../system/text.ts";
import { fileRefusal, type Vault } from "./vault.ts";
import { type MergeOutcome, newOutcome, orLeftBehind } from "./outcome.ts";

export type Projects = Map<string, StoredProject>;

const projectPath = (id: string): string => `${ownerFolder(id)}/${PROJECT_FILE}`;

async function readProjectFile(vault: Vault, id: string): Promise<StoredProject | undefined> {
  const bytes = await vault.folder(id).read(PROJECT_FILE);
  if (!bytes) return undefined;
  const fields = bytes.length <= LIMITS.recordFile && parseJsonWithDepthLimit(decode(bytes));
  if (!isFields(fields)) throw fileRefusal("it is not a JSON object");
  return toStoredProject(id, fields);
}

export async function readProjects(vault: Vault, outcome: MergeOutcome): Promise<Projects> {
  const projects: Projects = new Map();
  for (const id of vault.projects()) {
    const project = await orLeftBehind(outcome, projectPath(id), () => readProjectFile(vault, id));
    if (project) projects.set(id, project);
  }
  return projects;
}

/** Merges two sides' copies of a project's file. The result is the same on both sides. */
export function mergeProjects(
  ours: StoredProject | undefined,
  theirs: StoredProject,
): StoredProject {
  if (!ours) return theirs;
  const [first, second] = ours.name <= theirs.name ? [ours, theirs] : [theirs, ours];
  const [linkedTo] = [ours.linkedTo ?? [], theirs.linkedTo ?? []].flat().sort();
  return { ...second, ...withRemotesAndRootsOf(first, second), linkedTo };
}

export function isSameProjectFile(a: StoredProject | undefined, b: StoredProject): boolean {
  return !!a && serialiseProject(a) === serialiseProject(b);
}

/** Updates a project's file under its lock, and returns the updated project. */
export function updateProject(
  vault: Vault,
  id: string,
  outcome: MergeOutcome,
  change: (stored: StoredProject | undefined) => StoredProject,
): Promise<StoredProject | undefined> {
  const folder = vault.folder(id);
  const update = async (): Promise<StoredProject> => {
    const before = await readProjectFile(vault, id);
    const after = change(before);
    if (isSameProjectFile(before, after)) return after;
    folder.write(PROJECT_FILE, encode(serialiseProject(after)));
    outcome.changes.push({ path: projectPath(id), change: before ? "changed" : "added" });
    return after;
  };
  return orLeftBehind(outcome, projectPath(id), () => folder.locked(PROJECT_FILE, update));
}

/** Follows a project's links, and returns the id that holds its memory. */
export function resolveLinks(projects: Projects, id: string): string {
  const chain = [id];
  for (let next; (next = projects.get(chain.at(-1) ?? "")?.linkedTo) && projects.has(next);) {
    // Two machines can link a pair in opposite directions. Both resolve the cycle to the smaller
    // id.
    if (chain.includes(next)) return chain.slice(chain.indexOf(next)).sort()[0] ?? id;
    chain.push(next);
  }
  return chain.at(-1) ?? id;
}

const overlap = (a: string[], b: string[]): boolean => a.some((name) => b.includes(name));

/**
 * Returns the ids under which the other side stores our project `id`. An id that belongs to a
 * different project on our side is never returned.
 */
export function matchingProjectIds(id: string, ours: Projects, theirs: Projects): string[] {
  const project = ours.get(id) ?? toStoredProject(id, {});
  const candidates = [...theirs.values()].filter((other) =>
    !ours.has(other.id) || resolveLinks(ours, other.id) === id
  );
  const matchedByIdOrRemote = candidates.filter((other) =>
    other.id === id || ours.has(other.id) || overlap(other.remotes, project.remotes)
  );
  const unlinked = matchedByIdOrRemote.filter((other) =>
    resolveLinks(theirs, other.id) === other.id
  );
  if (matchedByIdOrRemote.length > 0) {
    return (unlinked.length > 0 ? unlinked : matchedByIdOrRemote).map(({ id }) => id);
  }
  // A clone that was carried across an air gap has no remote, so match it by its root commit.
  const matchedByRoot = candidates.filter((other) =>
    !other.linkedTo && overlap(other.roots, project.roots) &&
    (other.remotes.length === 0 || project.remotes.length === 0)
  );
  return matchedByRoot.length === 1 ? matchedByRoot.map(({ id }) => id) : [];
}

/** The projects that the other side holds, under our ids where we know them. */
export async function projectsOfOtherSide(ours: Vault, theirs: Vault): Promise<StoredProject[]> {
  const here = await readProjects(ours, newOutcome());
  const there = await readProjects(theirs, newOutcome());
  const projects: Projects = new Map();
  for (const { id, name, remotes, roots } of there.values()) {
    const [ourId] = here.has(id) ? [id] : matchingProjectIds(id, there, here);
    const project = ourId && here.get(resolveLinks(here, ourId)) || { id, name, remotes, roots };
    projects.set(project.id, project);
  }
  return [...projects.values()];
}

/**
 * Finds projects that should be linked because machines gave one project different ids before they
 * first synced: projects with the same remote, and a project without a remote whose root commit
 * belongs to exactly one other project.
 */
export function findMissingLinks(projects: Projects): [from: string, into: string][] {
  const idsByRemoteOrRoot = new Map<string, string[]>();
  const remotesAndRootsOf = ({ remotes, roots }: StoredProject): string[] => [...remotes, ...roots];
  const unlinked = [...projects.values()].filter(({ id }) => resolveLinks(projects, id) === id)
    .sort((a, b) => a.id < b.id ? -1 : 1);
  for (const project of unlinked) {
    for (const name of remotesAndRootsOf(project)) {
      if (!idsByRemoteOrRoot.get(name)?.push(project.id)) idsByRemoteOrRoot.set(name, [project.id]);
    }
  }
  const links = new Map<string, string>();
  const linkTargetOf = (id: string): string =>
    links.has(id) ? linkTargetOf(links.get(id) ?? "") : id;
  for (const { id, remotes, roots } of unlinked.reverse()) {
    const matchingIds = (remotes.length > 0 ? remotes : roots).flatMap((name) =>
      idsByRemoteOrRoot.get(name) ?? []
    );
    const [into, ...others] = new Set(
      matchingIds.map(linkTargetOf).filter((other) => other !== id),
    );
    if (into && (remotes.length > 0 || others.length === 0)) links.set(id, into);
  }
  return [...links];
}
