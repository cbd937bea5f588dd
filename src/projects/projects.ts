/** Reads and writes the vault's projects, and matches an identity to a stored project. */
import { basename } from "pathe";
import { canAccessOwner, type Context, withNamedLock } from "../home/context.ts";
import { prepareVault } from "../home/format.ts";
import { GLOBAL, isProjectId, ownerPath, vaultPath } from "../home/layout.ts";
import type { Environment } from "../system/environment.ts";
import { listNames, readState, writeAtomic } from "../system/files.ts";
import { sha256Hex } from "../system/hash.ts";
import { asTexts, type Fields, firstText } from "../system/json.ts";
import type { Checkout } from "./checkout.ts";
import { canonicalRemote } from "./remotes.ts";

/** Identifies a project on any machine. It contains no path, so it can be sent to a server. */
export interface Identity {
  id: string;
  name: string;
  remote?: string;
  /**
   * The root commit. In a clone whose remotes were removed, `-` and a hash unique to the clone
   * follow.
   */
  root?: string;
}

export interface Project extends Identity {
  /** How the project was identified in this lookup. */
  by: "remote" | "root" | "path" | "name";
  /** Absent when the project was asked for by id or name. */
  checkout?: Checkout;
}

/** The content of `project.json`. */
export interface StoredProject {
  id: string;
  name: string;
  remotes: string[];
  roots: string[];
  /** The id of the project that this project's memory was moved into by a link. */
  linkedTo?: string;
}

/** A placeholder for commands that need no project. It sees only the global records. */
export const NO_PROJECT: Project = { id: GLOBAL, name: GLOBAL, by: "name" };

export const PROJECT_FILE = "project.json";

export function toStoredProject(id: string, fields: Fields): StoredProject {
  const linkedTo = firstText(fields.linkedTo);
  return {
    ...fields,
    id,
    name: firstText(fields.name) ?? id,
    remotes: asTexts(fields.remotes),
    roots: asTexts(fields.roots),
    linkedTo: linkedTo && isProjectId(linkedTo) ? linkedTo : undefined,
  };
}

/** Whether a project is identified only by a folder's path, with no remote or root commit. */
export const isPathOnly = ({ remotes, roots }: StoredProject): boolean =>
  remotes.length + roots.length === 0;

/** Reads the project stored under exactly this id, without following links. */
export function readProject(env: Environment, id: string): StoredProject | undefined {
  const fields = isProjectId(id) && readState<Fields>(ownerPath(env, id, PROJECT_FILE));
  return fields ? toStoredProject(id, fields) : undefined;
}

/** Reads the project with this id, following links to the final project. */
export function storedProject(env: Environment, id: string): StoredProject | undefined {
  const chain: StoredProject[] = [];
  for (let next = readProject(env, id); next; next = readProject(env, next.linkedTo ?? "")) {
    const cycleStart = chain.findIndex((project) => project.id === next?.id);
    // Two machines can link a pair in opposite directions. Both resolve the cycle to the smaller
    // id.
    if (cycleStart >= 0) return chain.slice(cycleStart).reduce((a, b) => a.id < b.id ? a : b);
    chain.push(next);
  }
  return chain.at(-1);
}

/** Every project folder in the vault, linked ones included. */
export function projectIds(env: Environment): string[] {
  return listNames(vaultPath(env, "projects")).filter(isProjectId).sort();
}

/** Everything that `--all-projects` covers: the global folder, and each project's. */
export function allOwners(context: Context): string[] {
  return [GLOBAL, ...projectIds(context.env)].filter((owner) => canAccessOwner(context, owner));
}

export function listProjects(env: Environment): StoredProject[] {
  return projectIds(env).map((id) => storedProject(env, id) ?? toStoredProject(id, {}))
    .filter((project, index, all) => all.findIndex(({ id }) => id === project.id) === index);
}

export function serialiseProject(project: StoredProject): string {
  return `${JSON.stringify(project, null, 2)}\n`;
}

export function writeProject(env: Environment, project: StoredProject): void {
  writeAtomic(ownerPath(env, project.id, PROJECT_FILE), serialiseProject(project), {
    durable: true,
  });
}

/** `project` with the remotes and root commits of `other` added. */
export function withRemotesAndRootsOf(
  project: StoredProject,
  other: Pick<StoredProject, "remotes" | "roots">,
): StoredProject {
  const union = (a: string[], b: string[]): string[] => [...new Set([...a, ...b])].sort();
  return {
    ...project,
    remotes: union(project.remotes, other.remotes),
    roots: union(project.roots, other.roots),
  };
}

/** Derives a project id, `<name>-<hash of key>`, which is the same on every machine. */
export function deriveId(name: string, key: string): string {
  const slug = name.toLowerCase().replace(/[^a-z0-9]+/g, "-").slice(0, 40).replace(
    /^-|-$/g,
    "",
  );
  return `${slug || "project"}-${sha256Hex(key, 10)}`;
}

/**
 * Returns the identity that a repository with this remote gets on a machine with no project for it.
 */
export function identityOfRemote(remote: string): Identity {
  return { id: deriveId(basename(remote), remote), name: basename(remote), remote };
}

/**
 * Derives a project id from a root commit. It omits the folder name, which differs between clones.
 */
export const idFromRoot = (root: string): string => deriveId("repo", root);

/**
 * Returns the first 40 digits of the commit in an `Identity.root`, which every form of root has.
 */
export const rootCommit = (root: string): string => root.slice(0, 40);

/** Whether this remote, by any protocol, names the project. */
export function hasRemote({ remotes }: StoredProject, remote: string): boolean {
  const wanted = canonicalRemote(remote);
  return remotes.some((other) => canonicalRemote(other) === wanted);
}

/**
 * Finds the stored project for a remote and a root commit. `former` is the same checkout's previous
 * project. Forks and clones of a template share root commits, so a repository with a remote is
 * never matched by its root commit.
 */
export function matchProject(
  projects: StoredProject[],
  { remote, root }: Pick<Identity, "remote" | "root">,
  former: StoredProject | undefined,
): StoredProject | undefined {
  if (remote !== undefined) {
    return projects.find(({ remotes }) => remotes.includes(remote)) ??
      projects.find((project) => hasRemote(project, remote)) ??
      (former?.remotes.length === 0 ? former : undefined);
  }
  const sameRoot = projects.filter(({ roots }) => root !== undefined && roots.includes(root));
  return former ??
    (sameRoot.length === 1 ? sameRoot[0] : sameRoot.find(({ remotes }) => remotes.length === 0));
}

/**
 * Drops a remote or root that the id was not derived from. Otherwise a client limited to one
 * project could claim another project's remote, and attract that project's clients.
 */
function verifiedIdentity({ id, name, remote, root }: Identity): Identity {
  const idMatchesRemote = remote && identityOfRemote(remote).id === id;
  return {
    id,
    name,
    remote: idMatchesRemote ? remote : undefined,
    root: root && idFromRoot(root) === id ? root : undefined,
  };
}

/**
 * Creates a project's file, or adds a new remote or root to it. Call it before writing to the
 * project.
 */
export async function storeProject(context: Context, identity: Identity): Promise<void> {
  const { id, name, remote, root } = context.visitor?.projects
    ? verifiedIdentity(identity)
    : identity;
  // A root that belongs to a project without a remote is not added: a sync would link the two
  // projects.
  const isRootTaken = (root: string): boolean =>
    !!remote && listProjects(context.env)
      .some((other) => other.id !== id && other.remotes.length === 0 && other.roots.includes(root));
  const projectToWrite = (): StoredProject | undefined => {
    const before = readProject(context.env, id);
    const roots = root && !before?.roots.includes(root) && !isRootTaken(root) ? [root] : [];
    const names = { remotes: remote ? [remote] : [], roots };
    const after = withRemotesAndRootsOf(before ?? toStoredProject(id, { id, name }), names);
    return before && serialiseProject(before) === serialiseProject(after) ? undefined : after;
  };
  prepareVault(context);
  if (id === GLOBAL || !projectToWrite()) return;
  await withNamedLock(context, `${id}.project`, () => {
    const project = projectToWrite();
    if (project) writeProject(context.env, project);
  });
}
