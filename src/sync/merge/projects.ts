/** The projects of a vault that is being merged, and which of them are one. */
import { ownerFolder } from "../../home/layout.ts";
import {
  PROJECT_FILE,
  serialiseProject,
  type StoredProject,
  toStoredProject,
  withNamesOf,
} from "../../projects/projects.ts";
import { isFields, parseShallow } from "../../system/json.ts";
import { LIMITS } from "../../system/limits.ts";
import { decode, encode } from "../../system/text.ts";
import { refusal, type Vault } from "./vault.ts";
import { newOutcome, orLeftBehind, type Outcome } from "./outcome.ts";

export type Projects = Map<string, StoredProject>;

const projectPath = (id: string): string => `${ownerFolder(id)}/${PROJECT_FILE}`;

async function readOne(vault: Vault, id: string): Promise<StoredProject | undefined> {
  const bytes = await vault.folder(id).read(PROJECT_FILE);
  if (!bytes) return undefined;
  const fields = bytes.length <= LIMITS.recordFile && parseShallow(decode(bytes));
  if (!isFields(fields)) throw refusal("it is not a JSON object");
  return toStoredProject(id, fields);
}

export async function readProjects(vault: Vault, outcome: Outcome): Promise<Projects> {
  const projects: Projects = new Map();
  for (const id of vault.projects()) {
    const project = await orLeftBehind(outcome, projectPath(id), () => readOne(vault, id));
    if (project) projects.set(id, project);
  }
  return projects;
}

/** All that two sides know of a project. Both arrive at the same file. */
export function mergeProjects(
  ours: StoredProject | undefined,
  theirs: StoredProject,
): StoredProject {
  if (!ours) return theirs;
  const [first, second] = ours.name <= theirs.name ? [ours, theirs] : [theirs, ours];
  const [linkedTo] = [ours.linkedTo ?? [], theirs.linkedTo ?? []].flat().sort();
  return { ...second, ...withNamesOf(first, second), linkedTo };
}

export function isSame(a: StoredProject | undefined, b: StoredProject): boolean {
  return !!a && serialiseProject(a) === serialiseProject(b);
}

/** Changes a project's file under its lock, and gives what it now says. */
export function updateProject(
  vault: Vault,
  id: string,
  outcome: Outcome,
  change: (stored: StoredProject | undefined) => StoredProject,
): Promise<StoredProject | undefined> {
  const folder = vault.folder(id);
  const update = async (): Promise<StoredProject> => {
    const before = await readOne(vault, id);
    const after = change(before);
    if (isSame(before, after)) return after;
    folder.write(PROJECT_FILE, encode(serialiseProject(after)));
    outcome.changes.push({ path: projectPath(id), change: before ? "changed" : "added" });
    return after;
  };
  return orLeftBehind(outcome, projectPath(id), () => folder.locked(PROJECT_FILE, update));
}

/** The id that holds a project's memory, after any links. */
export function finalId(projects: Projects, id: string): string {
  const chain = [id];
  for (let next; (next = projects.get(chain.at(-1) ?? "")?.linkedTo) && projects.has(next);) {
    // Two machines can link a pair in opposite directions; both then settle on the smaller id.
    if (chain.includes(next)) return chain.slice(chain.indexOf(next)).sort()[0] ?? id;
    chain.push(next);
  }
  return chain.at(-1) ?? id;
}

const overlap = (a: string[], b: string[]): boolean => a.some((name) => b.includes(name));

/**
 * The other side's folders that are this project of ours, whatever id they have there. A folder
 * that we know as another project is never among them.
 */
export function counterparts(id: string, ours: Projects, theirs: Projects): string[] {
  const project = ours.get(id) ?? toStoredProject(id, {});
  const candidates = [...theirs.values()].filter((other) =>
    !ours.has(other.id) || finalId(ours, other.id) === id
  );
  const named = candidates.filter((other) =>
    other.id === id || ours.has(other.id) || overlap(other.remotes, project.remotes)
  );
  const unlinked = named.filter((other) => finalId(theirs, other.id) === other.id);
  if (named.length > 0) return (unlinked.length > 0 ? unlinked : named).map(({ id }) => id);
  // A clone that was carried across an air gap has no remote, and only its root commit to go by.
  const rooted = candidates.filter((other) =>
    !other.linkedTo && overlap(other.roots, project.roots) &&
    (other.remotes.length === 0 || project.remotes.length === 0)
  );
  return rooted.length === 1 ? rooted.map(({ id }) => id) : [];
}

/** The projects that the other side holds, under our ids where we know them. */
export async function heldProjects(ours: Vault, theirs: Vault): Promise<StoredProject[]> {
  const here = await readProjects(ours, newOutcome());
  const there = await readProjects(theirs, newOutcome());
  const held: Projects = new Map();
  for (const { id, name, remotes, roots } of there.values()) {
    const [known] = here.has(id) ? [id] : counterparts(id, there, here);
    const project = known && here.get(finalId(here, known)) || { id, name, remotes, roots };
    held.set(project.id, project);
  }
  return [...held.values()];
}

/**
 * The links due between projects that machines named differently before they met: those with one
 * remote, and one without a remote whose root commit belongs to exactly one other.
 */
export function dueLinks(projects: Projects): [from: string, into: string][] {
  const holders = new Map<string, string[]>();
  const namesOf = ({ remotes, roots }: StoredProject): string[] => [...remotes, ...roots];
  const unlinked = [...projects.values()].filter(({ id }) => finalId(projects, id) === id)
    .sort((a, b) => a.id < b.id ? -1 : 1);
  for (const project of unlinked) {
    for (const name of namesOf(project)) {
      if (!holders.get(name)?.push(project.id)) holders.set(name, [project.id]);
    }
  }
  const links = new Map<string, string>();
  const settled = (id: string): string => links.has(id) ? settled(links.get(id) ?? "") : id;
  for (const { id, remotes, roots } of unlinked.reverse()) {
    const sharing = (remotes.length > 0 ? remotes : roots).flatMap((name) =>
      holders.get(name) ?? []
    );
    const [into, ...others] = new Set(sharing.map(settled).filter((other) => other !== id));
    if (into && (remotes.length > 0 || others.length === 0)) links.set(id, into);
  }
  return [...links];
}
