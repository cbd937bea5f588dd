/** Matches a project of another tool to a carryover project. */
import { basename, isAbsolute } from "pathe";
import type { Context } from "../../home/context.ts";
import { remoteAddressOf } from "../../projects/addresses.ts";
import { findCheckout } from "../../projects/checkout.ts";
import { allCheckoutNotes } from "../../projects/known_checkouts.ts";
import { projectAt, projectForIdentity } from "../../projects/identify.ts";
import { identityOfRemote, listProjects, type Project } from "../../projects/projects.ts";
import { canonicalRemote, remoteName, remoteUrls } from "../../projects/remotes.ts";
import type { Environment } from "../../system/environment.ts";
import { readStart, sessionNames, sessionPath } from "../../vault/sessions/session.ts";
import { isFolder } from "./shared/locations.ts";
import type { ProjectClues } from "./tool.ts";

export interface ProjectMatch {
  project: Project;
  /** The project's checkouts on this machine. Imported paths are made relative to them. */
  folders: string[];
}

interface KnownProject extends ProjectMatch {
  remotes: string[];
  /** The remote URL of each local checkout of the project, as written in git's config. */
  addresses: string[];
}

/** How many of a project's sessions are read to find its folders. */
const MAX_SESSIONS_READ = 50;

/** Normalises a name for comparison, because tools change its case, spaces and dashes. */
const normaliseName = (name: string): string =>
  name.normalize("NFC").toLowerCase().replace(/[\s_-]+/g, "_");

const foldersOf = ({ checkout }: Project): string[] =>
  checkout ? [checkout.top, checkout.main] : [];

export const matchOf = (project: Project): ProjectMatch => ({
  project,
  folders: foldersOf(project),
});

/**
 * Whether a git URL is one of a project's remotes. A URL that names no remote fits a project with
 * none.
 */
function isAddressOf(
  env: Environment,
  url: string,
  { remotes }: Pick<KnownProject, "remotes">,
): boolean {
  const { remote, written } = remoteAddressOf(env, url, []) ?? {};
  return remote
    ? remotes.some((name) => name === remote || name === written)
    : remotes.length === 0;
}

/** Lists the vault's projects, and the `extraProjects`, which may not be stored yet. */
function knownProjects({ env }: Context, extraProjects: Project[]): KnownProject[] {
  const known = new Map<string, Omit<KnownProject, "addresses">>();
  for (const { id, name, remotes, roots } of listProjects(env)) {
    const worktrees = sessionNames(env, id).slice(-MAX_SESSIONS_READ)
      .flatMap((session) => readStart(sessionPath(env, id, session))?.worktree ?? []);
    const project: Project = { id, name, remote: remotes[0], root: roots[0], by: "name" };
    known.set(id, { project, remotes, folders: [...new Set(worktrees)] });
  }
  for (const project of extraProjects) {
    const { remotes = [], folders = [] } = known.get(project.id) ?? {};
    known.set(project.id, {
      project,
      remotes: [...remotes, ...project.remote ? [project.remote] : []],
      folders: [...foldersOf(project), ...folders],
    });
  }
  const checkouts = allCheckoutNotes(env);
  return [...known.values()].map((candidate) => {
    const mainCheckouts = checkouts.flatMap(({ id, main }) =>
      id === candidate.project.id && main || []
    );
    const addresses = [...new Set(mainCheckouts)].flatMap((main) => {
      const { commonDir } = findCheckout(env, main);
      // The folder may contain a different repository by now.
      const [url] = commonDir ? remoteUrls(commonDir, env) : [];
      return url && isAddressOf(env, url, candidate) ? url : [];
    });
    return { ...candidate, addresses };
  });
}

/**
 * Matches by a hash if the tool keeps one, or else by the name of a project or of one of its
 * folders.
 */
function matchByName(
  known: KnownProject[],
  { name = "", aliases = [], matchesHash }: ProjectClues,
): KnownProject[] {
  if (matchesHash) {
    return known.filter(({ remotes, addresses, folders }) =>
      [...remotes, ...addresses, ...folders].some(matchesHash)
    );
  }
  for (const wanted of [name, ...aliases].map(normaliseName)) {
    const matches = known.filter(({ project, folders }) =>
      [project.name, ...folders.map((folder) => basename(folder))].map(normaliseName).includes(
        wanted,
      )
    );
    if (matches.length > 0) return matches;
  }
  return [];
}

async function matchByFolder(
  context: Context,
  { folders = [] }: ProjectClues,
): Promise<ProjectMatch[]> {
  const matches = new Map<string, ProjectMatch>();
  for (const folder of folders.filter((folder) => isAbsolute(folder) && isFolder(folder))) {
    // `projectAt` fails for a folder that cannot be a project, such as one that contains the vault.
    const project = await projectAt(context, folder).catch(() => undefined);
    if (project) matches.set(project.id, matchOf(project));
  }
  return [...matches.values()];
}

/** Returns the projects that fit the clues. The match is certain only if there is exactly one. */
export type ProjectMatcher = (clues: ProjectClues) => Promise<ProjectMatch[]>;

/**
 * Returns a matcher that tries the remote, then the folders that still exist, and then the name.
 */
export function projectMatcher(context: Context, extraProjects: Project[]): ProjectMatcher {
  const known = knownProjects(context, extraProjects);
  const cache = new Map<string, Promise<ProjectMatch[]>>();
  const match = async (clues: ProjectClues): Promise<ProjectMatch[]> => {
    const remote = clues.remote &&
      (remoteName(clues.remote) ?? remoteName(`https://${clues.remote}`));
    const sameRemote = known.filter(({ remotes }) =>
      remote && remotes.map(canonicalRemote).includes(remote)
    );
    if (sameRemote.length > 0) return sameRemote;
    const sameFolder = await matchByFolder(context, clues);
    if (sameFolder.length > 0) return sameFolder;
    if (!remote) return matchByName(known, clues);
    // The repository is not cloned here yet. A later clone will derive the same project id.
    return [matchOf(projectForIdentity(context, identityOfRemote(remote)))];
  };
  return (clues) => {
    const key = JSON.stringify(clues);
    const result = cache.get(key) ?? match(clues);
    cache.set(key, result);
    return result;
  };
}
