/** Which project an imported session belongs to. */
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
  /** A project's name or id, used only when nothing else tells. */
  hint?: string;
}

/** The signal that settled a session's project. */
export type ProjectSource = "transcript" | "path" | "caller" | "hint" | "none";

/** The same, with the two that stand in for a folder which is gone. */
export type Evidence = ProjectSource | "remote" | "worktree";

export interface Clues extends ProjectSignals {
  /** The other roots of an editor's window. */
  roots?: string[];
  remote?: string;
  otherRemotes?: string[];
  commit?: string;
  branch?: string;
}

export interface Filing {
  project: Project;
  from: Evidence;
  /** Where the session ran. */
  folder?: string;
  /** Set when the user's settings keep it out. */
  ignored?: boolean;
}

export const UNFILED: Project = { id: "unfiled", name: "unfiled", by: "name" };
const IGNORED: Filing = { project: UNFILED, from: "none", ignored: true };

/** A folder that is not on this machine keeps its spelling, which may be another system's. */
function absolute({ env }: Context, folder: string): string {
  return isAbsolute(folder) ? folder.replaceAll("\\", "/") : absolutePath(env, folder);
}

/** Undefined where there can be none, such as in the home folder or one that holds the vault. */
function projectIn(context: Context, folder: string): Promise<Project | undefined> {
  return projectAt(context, folder).catch((error) => {
    if (codeOf(error) !== "REFUSED") throw error;
    return undefined;
  });
}

/** The project that hooks or commands saw in this very folder. */
function remembered({ env }: Context, folder: string): Project | undefined {
  const place = readPlace(placePath(env, realPath(folder)));
  const stored = place && storedProject(env, place.id);
  return stored &&
    { id: stored.id, name: stored.name, remote: place.remote, root: place.root, by: "path" };
}

/** For a folder that is not the session's checkout now. Undefined leaves it to the folder's own path. */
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

async function fileByFolder(
  context: Context,
  folders: string[],
  clues: Clues,
  known: Checkout[],
  from: Evidence,
): Promise<Filing> {
  // What was said in a window may be about any of its roots.
  if (!folders.every((folder) => capturesIn(context, folder))) return IGNORED;
  const isCheckout = (folder: string): boolean =>
    exists(folder) && !!findCheckout(context.env, folder).commonDir;
  for (const folder of [...folders.filter(isCheckout), ...folders]) {
    const lost = !isCheckout(folder) && await fileLost(context, folder, clues, known);
    if (lost) return lost;
    const project = await projectIn(context, folder);
    // Of a window's several roots, it is unknown which one the remote belongs to.
    const isAnothers = project && folders.length === 1 &&
      await ranInAnother(context, clues, project, known);
    const byRemote = isAnothers && await fileLost(context, folder, clues, known);
    if (project) return byRemote || { project, from, folder };
  }
  // A session that ran in the home folder does not become the caller's.
  return { project: UNFILED, from, folder: folders[0] };
}

/** `known` are repositories on this machine, to which a deleted worktree may have belonged. */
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
