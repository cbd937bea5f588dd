/** Decides which project an imported session belongs to. */
import { isAbsolute } from "pathe";
import { capturesIn } from "../capture/consent.ts";
import type { Context } from "../home/context.ts";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { projectAt, projectFor, projectNamed } from "../projects/identify.ts";
import { placePath, readPlace } from "../projects/places.ts";
import { deriveId, identityOf, type Project, storedProject } from "../projects/projects.ts";
import { remoteName, remoteUrls } from "../projects/remotes.ts";
import { absolutePath } from "../system/environment.ts";
import { codeOf } from "../system/errors.ts";
import { exists, realPath } from "../system/files.ts";
import { ranInAnother } from "./repository_check.ts";
import { decodeSlug, slugIn, spellingsOf, worktreeOf } from "./slugs.ts";
import { lostWorktree } from "./worktrees.ts";

/** The signals for a session's project, strongest first. */
export interface ProjectSignals {
  /** The working directory that the transcript records. */
  transcriptCwd?: string;
  /** The transcript's path, in which some hosts encode the project's folder. */
  transcriptPath?: string;
  /** The caller's directory. */
  cwd?: string;
  /** A project's name or id, used only when no other signal gives a project. */
  hint?: string;
}

/** The signal that decided a session's project. */
export type ProjectSource = "transcript" | "path" | "caller" | "hint" | "none";

/** A `ProjectSource`, or one of the two signals that replace a folder which no longer exists. */
export type Evidence = ProjectSource | "remote" | "worktree";

/** Everything that is known about where a session ran. */
export interface Clues extends ProjectSignals {
  /** The other workspace folders of the editor's window. */
  roots?: string[];
  remote?: string;
  otherRemotes?: string[];
  commit?: string;
  branch?: string;
}

/** The project that was chosen for a session. */
export interface Filing {
  project: Project;
  /** The evidence that decided the project. */
  from: Evidence;
  /** Where the session ran. */
  folder?: string;
  /** Whether the user's settings exclude the session. */
  ignored?: boolean;
}

/** The project for sessions that belong to no other project. */
export const UNFILED: Project = { id: "unfiled", name: "unfiled", by: "name" };
const IGNORED: Filing = { project: UNFILED, from: "none", ignored: true };

/**
 * Makes a folder absolute. A path that is already absolute only gets forward slashes, because it
 * may come from another operating system.
 */
function absolute({ env }: Context, folder: string): string {
  return isAbsolute(folder) ? folder.replaceAll("\\", "/") : absolutePath(env, folder);
}

/**
 * Returns a folder's project, or undefined for a folder that cannot be a project, such as the home
 * folder or a folder that contains the vault.
 */
function projectIn(context: Context, folder: string): Promise<Project | undefined> {
  return projectAt(context, folder).catch((error) => {
    if (codeOf(error) !== "REFUSED") throw error;
    return undefined;
  });
}

/** Returns the project that hooks or commands once recorded for exactly this folder. */
function remembered({ env }: Context, folder: string): Project | undefined {
  const place = readPlace(placePath(env, realPath(folder)));
  const stored = place && storedProject(env, place.id);
  return stored &&
    { id: stored.id, name: stored.name, remote: place.remote, root: place.root, by: "path" };
}

/**
 * Assigns a session whose folder is no longer its checkout. It tries the session's git remote, then
 * the repository of a deleted worktree, and then the project once recorded for the folder. Returns
 * undefined if the caller should go by the folder's path.
 */
async function fileLost(
  context: Context,
  folder: string,
  { remote: address, branch }: Clues,
  known: Checkout[],
): Promise<Filing | undefined> {
  const { env } = context;
  const inRepository = async (repository: Checkout, top: string, from: Evidence) => {
    if (!capturesIn(context, repository.main)) return IGNORED;
    const project = await projectIn(context, repository.main);
    return project &&
      {
        project: { ...project, checkout: { ...repository, top, folder: undefined } },
        from,
        folder,
      };
  };
  const remote = remoteName(address);
  if (remote) {
    const clones = known.filter(({ commonDir }) =>
      commonDir && remoteUrls(commonDir, env).map(remoteName).find(Boolean) === remote
    );
    const clone = clones.find(({ main }) => !capturesIn(context, main)) ?? clones[0];
    if (clone) return await inRepository(clone, folder, "remote");
    return { project: projectFor(context, identityOf(remote)), from: "remote", folder };
  }
  if (exists(folder)) return undefined;
  const around = findCheckout(env, folder);
  if (around.commonDir) {
    const top = /^.*\/\.?worktrees\/[^/]+/.exec(folder)?.[0];
    return top && top.length > around.top.length && !exists(top)
      ? await inRepository(around, top, "worktree")
      : undefined;
  }
  const lost = lostWorktree(env, folder, branch, known);
  if (lost) return await inRepository(lost.repository, lost.top, "worktree");
  const project = remembered(context, folder);
  return project && { project, from: "worktree", folder };
}

/** Assigns a session by its folders, preferring those that are git checkouts. */
async function fileByFolder(
  context: Context,
  folders: string[],
  clues: Clues,
  known: Checkout[],
  from: Evidence,
): Promise<Filing> {
  // A conversation may concern any of the window's folders, so one ignored folder excludes it.
  if (!folders.every((folder) => capturesIn(context, folder))) return IGNORED;
  const isCheckout = (folder: string): boolean =>
    exists(folder) && !!findCheckout(context.env, folder).commonDir;
  for (const folder of [...folders.filter(isCheckout), ...folders]) {
    const lost = !isCheckout(folder) && await fileLost(context, folder, clues, known);
    if (lost) return lost;
    const project = await projectIn(context, folder);
    // With several workspace folders, it is unknown which of them the remote belongs to.
    const isAnothers = project && folders.length === 1 &&
      await ranInAnother(context, clues, project, known);
    const byRemote = isAnothers && await fileLost(context, folder, clues, known);
    if (project) return byRemote || { project, from, folder };
  }
  // A session that ran in the home folder must not fall back to the caller's project.
  return { project: UNFILED, from, folder: folders[0] };
}

/**
 * Chooses a session's project from the first signal that it has: the folders in the transcript, the
 * folder encoded in the transcript's path, the git remote, the caller's folder, or the hint.
 * `knownCheckouts` are repositories on this machine that a deleted worktree may have belonged to.
 */
export async function fileSession(
  context: Context,
  clues: Clues,
  known: Checkout[] = [],
): Promise<Filing> {
  const { transcriptCwd, roots = [], transcriptPath = "", cwd, hint } = clues;
  const named = [...transcriptCwd ? [transcriptCwd] : [], ...roots];
  if (named.length > 0) {
    const folders = [...new Set(named.map((folder) => absolute(context, folder)))];
    return await fileByFolder(context, folders, clues, known, "transcript");
  }
  const slug = slugIn(transcriptPath);
  const decoded = slug ? decodeSlug(slug) : undefined;
  const folder = decoded && (decoded.rest ? worktreeOf(decoded) : decoded.folder);
  if (folder) return await fileByFolder(context, [folder], clues, known, "path");
  if (decoded?.folder && !spellingsOf(decoded).every((path) => capturesIn(context, path))) {
    return IGNORED;
  }
  const byRemote = clues.remote && await fileLost(context, "/", clues, known);
  if (byRemote) return { ...byRemote, folder: undefined };
  const callers = cwd && await projectAt(context, absolutePath(context.env, cwd));
  if (callers) {
    return {
      project: callers,
      from: "caller",
      ignored: !capturesIn(context, callers.checkout?.top),
    };
  }
  if (!hint) return { project: UNFILED, from: "none" };
  const project = projectNamed(context, hint) ??
    { id: deriveId(hint, hint), name: hint, by: "name" };
  return { project, from: "hint" };
}
