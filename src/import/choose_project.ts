/** Decides which project an imported session belongs to. */
import { isAbsolute } from "pathe";
import { isCaptureAllowedIn } from "../capture/consent.ts";
import type { Context } from "../home/context.ts";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { projectAt, projectForIdentity, projectNamed } from "../projects/identify.ts";
import { checkoutNotePath, readCheckoutNote } from "../projects/checkout_note.ts";
import { deriveId, identityOfRemote, type Project, storedProject } from "../projects/projects.ts";
import { remoteName, remoteUrls } from "../projects/remotes.ts";
import { absolutePath, nativePath } from "../system/environment.ts";
import { codeOf } from "../system/errors.ts";
import { exists, realPath } from "../system/files.ts";
import { ranInOtherRepository } from "./repository_check.ts";
import { decodeSlug, deletedWorktreeOf, possiblePathsOf, slugIn } from "./slugs.ts";
import { findDeletedWorktree } from "./worktrees.ts";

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
export type ProjectEvidence = ProjectSource | "remote" | "worktree";

/** Everything that is known about where a session ran. */
export interface SessionClues extends ProjectSignals {
  /** The other workspace folders of the editor's window. */
  roots?: string[];
  remote?: string;
  otherRemotes?: string[];
  commit?: string;
  branch?: string;
}

/** The project that was chosen for a session. */
export interface ProjectAssignment {
  project: Project;
  /** The evidence that decided the project. */
  from: ProjectEvidence;
  /** Where the session ran. */
  folder?: string;
  /** Whether the user's settings exclude the session. */
  ignored?: boolean;
}

/** The project for sessions that belong to no other project. */
export const UNFILED_PROJECT: Project = { id: "unfiled", name: "unfiled", by: "name" };
const IGNORED: ProjectAssignment = { project: UNFILED_PROJECT, from: "none", ignored: true };

/**
 * Makes a folder absolute. A path that is already absolute is only respelt, because it
 * may come from another operating system.
 */
function absoluteFolder({ env }: Context, folder: string): string {
  return isAbsolute(folder)
    ? nativePath(env.platform, folder).replaceAll("\\", "/")
    : absolutePath(env, folder);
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
function rememberedProject({ env }: Context, folder: string): Project | undefined {
  const recorded = readCheckoutNote(checkoutNotePath(env, realPath(folder)));
  const stored = recorded && storedProject(env, recorded.id);
  return stored &&
    { id: stored.id, name: stored.name, remote: recorded.remote, root: recorded.root, by: "path" };
}

/**
 * Assigns a session whose folder is no longer its checkout. It tries the session's git remote, then
 * the repository of a deleted worktree, and then the project once recorded for the folder. Returns
 * undefined if the caller should go by the folder's path.
 */
async function assignWithoutCheckout(
  context: Context,
  folder: string,
  { remote: address, branch }: SessionClues,
  knownCheckouts: Checkout[],
): Promise<ProjectAssignment | undefined> {
  const { env } = context;
  const assignToRepository = async (repository: Checkout, top: string, from: ProjectEvidence) => {
    if (!isCaptureAllowedIn(context, repository.main)) return IGNORED;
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
    const clones = knownCheckouts.filter(({ commonDir }) =>
      commonDir && remoteUrls(commonDir, env).map(remoteName).find(Boolean) === remote
    );
    const clone = clones.find(({ main }) => !isCaptureAllowedIn(context, main)) ?? clones[0];
    if (clone) return await assignToRepository(clone, folder, "remote");
    return {
      project: projectForIdentity(context, identityOfRemote(remote)),
      from: "remote",
      folder,
    };
  }
  if (exists(folder)) return undefined;
  const enclosing = findCheckout(env, folder);
  if (enclosing.commonDir) {
    const top = /^.*\/\.?worktrees\/[^/]+/.exec(folder)?.[0];
    return top && top.length > enclosing.top.length && !exists(top)
      ? await assignToRepository(enclosing, top, "worktree")
      : undefined;
  }
  const worktree = await findDeletedWorktree(env, folder, branch, knownCheckouts);
  if (worktree) return await assignToRepository(worktree.repository, worktree.top, "worktree");
  const project = rememberedProject(context, folder);
  return project && { project, from: "worktree", folder };
}

/** Assigns a session by its folders, preferring those that are git checkouts. */
async function assignByFolder(
  context: Context,
  folders: string[],
  clues: SessionClues,
  knownCheckouts: Checkout[],
  from: ProjectEvidence,
): Promise<ProjectAssignment> {
  // A conversation may concern any of the window's folders, so one ignored folder excludes it.
  if (!folders.every((folder) => isCaptureAllowedIn(context, folder))) return IGNORED;
  const isCheckout = (folder: string): boolean =>
    exists(folder) && !!findCheckout(context.env, folder).commonDir;
  for (const folder of [...folders.filter(isCheckout), ...folders]) {
    const assignment = !isCheckout(folder) &&
      await assignWithoutCheckout(context, folder, clues, knownCheckouts);
    if (assignment) return assignment;
    const project = await projectIn(context, folder);
    // With several workspace folders, it is unknown which of them the remote belongs to.
    const ranElsewhere = project && folders.length === 1 &&
      await ranInOtherRepository(context, clues, project, knownCheckouts);
    const byRemote = ranElsewhere &&
      await assignWithoutCheckout(context, folder, clues, knownCheckouts);
    if (project) return byRemote || { project, from, folder };
  }
  // A session that ran in the home folder must not fall back to the caller's project.
  return { project: UNFILED_PROJECT, from, folder: folders[0] };
}

/**
 * Chooses a session's project from the first signal that it has: the folders in the transcript, the
 * folder encoded in the transcript's path, the git remote, the caller's folder, or the hint.
 * `knownCheckouts` are repositories on this machine that a deleted worktree may have belonged to.
 */
export async function chooseProject(
  context: Context,
  clues: SessionClues,
  knownCheckouts: Checkout[] = [],
): Promise<ProjectAssignment> {
  const { transcriptCwd, roots = [], transcriptPath = "", cwd, hint } = clues;
  const statedFolders = [...transcriptCwd ? [transcriptCwd] : [], ...roots];
  if (statedFolders.length > 0) {
    const folders = [...new Set(statedFolders.map((folder) => absoluteFolder(context, folder)))];
    return await assignByFolder(context, folders, clues, knownCheckouts, "transcript");
  }
  const slug = slugIn(transcriptPath);
  const decoded = slug ? decodeSlug(slug) : undefined;
  const folder = decoded && (decoded.rest ? deletedWorktreeOf(decoded) : decoded.folder);
  if (folder) return await assignByFolder(context, [folder], clues, knownCheckouts, "path");
  if (
    decoded?.folder && !possiblePathsOf(decoded).every((path) => isCaptureAllowedIn(context, path))
  ) {
    return IGNORED;
  }
  const byRemote = clues.remote && await assignWithoutCheckout(context, "/", clues, knownCheckouts);
  if (byRemote) return { ...byRemote, folder: undefined };
  const callerProject = cwd && await projectAt(context, absolutePath(context.env, cwd));
  if (callerProject) {
    return {
      project: callerProject,
      from: "caller",
      ignored: !isCaptureAllowedIn(context, callerProject.checkout?.top),
    };
  }
  if (!hint) return { project: UNFILED_PROJECT, from: "none" };
  const project = projectNamed(context, hint) ??
    { id: deriveId(hint, hint), name: hint, by: "name" };
  return { project, from: "hint" };
}
