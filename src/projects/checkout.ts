/**
 * Finds a folder's checkout by reading `.git` and `.jj` directly, because starting git is too slow
 * for a hook.
 */
import { basename, dirname, relative } from "pathe";
import { type Environment, nativePath } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, readText, realPath, statOf } from "../system/files.ts";
import type { GitOptions } from "../system/git.ts";
import { resolvePath } from "../system/paths.ts";

/** The project of a repository that has a checkout as a submodule, directly or through others. */
export interface Superproject {
  id: string;
  name: string;
  remote?: string;
  root?: string;
  /** The submodule's path in that repository. */
  path: string;
}

export interface Checkout {
  /** The top of the work tree, or the folder itself outside git. */
  top: string;
  /** The main checkout's top. It differs from `top` in a linked worktree or jj workspace. */
  main: string;
  /** The git folder that all worktrees share. */
  commonDir?: string;
  branch?: string;
  /** The folder that has this worktree's HEAD in reftable format. Only `projectAt` reads it. */
  reftable?: string;
  /**
   * jj's repository folder, for a jj workspace without `.git`. Git then needs `gitOptionsFor`. A
   * workspace with `.git` is an ordinary git checkout.
   */
  jjRepo?: string;
  /** For a submodule, the parent repositories, nearest first. Set by `projectAt`. */
  superprojects?: Superproject[];
  /** The folder that was looked up, relative to `top`. Absent for `top` itself. */
  folder?: string;
  /** Set when the link between a worktree and its main checkout is broken. */
  broken?: "main-missing" | "worktree-moved";
}

const readLine = (path: string): string | undefined => attempt(() => readText(path))?.trim();

export const branchIn = (reference = ""): string | undefined =>
  /^(?:ref: )?refs\/heads\/(.+)$/.exec(reference)?.[1];

/** Returns the branch that a rebase or a bisect, which both detach HEAD, will return to. */
function branchDuringRebaseOrBisect(gitDir: string): string | undefined {
  const rebased = readLine(`${gitDir}/rebase-merge/head-name`) ??
    readLine(`${gitDir}/rebase-apply/head-name`);
  if (rebased) return branchIn(rebased);
  const bisected = readLine(`${gitDir}/BISECT_START`);
  return bisected && !/^[0-9a-f]{40,64}$/.test(bisected) ? bisected : undefined;
}

/** The branch that the `HEAD` file of a reftable repository names, whatever the real branch is. */
export const PLACEHOLDER_BRANCH = ".invalid";

function headOf(gitDir: string): Pick<Checkout, "branch" | "reftable"> {
  const branch = branchIn(readLine(`${gitDir}/HEAD`));
  return branch === PLACEHOLDER_BRANCH
    ? { branch: branchDuringRebaseOrBisect(gitDir), reftable: `${gitDir}/reftable` }
    : { branch: branch ?? branchDuringRebaseOrBisect(gitDir) };
}

const mainCheckoutOf = (commonDir: string): string =>
  basename(commonDir) === ".git" ? dirname(commonDir) : commonDir;

/** Returns the git folder that the `.git` file of a worktree or a submodule points to. */
export function linkedGitDir(top: string): string | undefined {
  const target = /^gitdir: (.+)/.exec(readLine(`${top}/.git`) ?? "")?.[1];
  return target && realPath(resolvePath(top, target));
}

function linkedCheckout(top: string): Checkout | undefined {
  const gitDir = linkedGitDir(top);
  if (!gitDir) return undefined;
  if (!exists(`${gitDir}/HEAD`)) {
    const formerCommonDir = /^(.+)\/worktrees\/[^/]+$/.exec(gitDir)?.[1];
    return {
      top,
      main: formerCommonDir ? mainCheckoutOf(formerCommonDir) : top,
      broken: "main-missing",
    };
  }
  const head = headOf(gitDir);
  const common = readLine(`${gitDir}/commondir`);
  // Without `commondir` this is a submodule or a separate git folder: a repository of its own.
  if (!common) return { top, main: top, commonDir: gitDir, ...head };
  const commonDir = resolvePath(gitDir, common);
  const backLink = realPath(resolvePath(gitDir, readLine(`${gitDir}/gitdir`) ?? ""));
  const broken = backLink === `${top}/.git` ? undefined : "worktree-moved";
  return { top, main: mainCheckoutOf(commonDir), commonDir, ...head, broken };
}

function gitCheckoutAt(top: string): Checkout | undefined {
  const marker = statOf(`${top}/.git`);
  if (marker?.isFile) return linkedCheckout(top);
  return marker?.isDirectory && exists(`${top}/.git/HEAD`)
    ? { top, main: top, commonDir: `${top}/.git`, ...headOf(`${top}/.git`) }
    : undefined;
}

/**
 * Returns the jj workspace at `top`. In the first workspace `.jj/repo` is jj's repository, and in
 * the others it is a file with that repository's path. `store/git_target` in the repository has the
 * path of the git folder, which is inside the store or belongs to a git checkout.
 */
function jjWorkspaceAt(top: string): Checkout | undefined {
  const marker = statOf(`${top}/.jj/repo`);
  const link = marker?.isFile ? readLine(`${top}/.jj/repo`) : marker && "repo";
  if (!link) return undefined;
  const jjRepo = realPath(resolvePath(`${top}/.jj`, link));
  const firstWorkspace = dirname(dirname(jjRepo));
  const target = readLine(`${jjRepo}/store/git_target`);
  const gitDir = target && realPath(resolvePath(`${jjRepo}/store`, target));
  if (!gitDir || !exists(gitDir)) {
    return marker?.isFile
      ? { top, main: firstWorkspace, jjRepo, broken: "main-missing" }
      : undefined;
  }
  const { main = firstWorkspace, commonDir = gitDir } =
    gitCheckoutAt(basename(gitDir) === ".git" ? dirname(gitDir) : firstWorkspace) ?? {};
  return { top, main, commonDir, jjRepo };
}

/**
 * Finds the checkout that contains `folder`. A dotfiles repository in the home folder is ignored.
 */
export function findCheckout(env: Environment, folder: string): Checkout {
  const start = realPath(nativePath(env.platform, folder));
  const home = realPath(env.home);
  for (let top = start; top !== home; top = dirname(top)) {
    const checkout = gitCheckoutAt(top) ?? jjWorkspaceAt(top);
    if (checkout) return top === start ? checkout : { ...checkout, folder: relative(top, start) };
    if (dirname(top) === top || dirname(top) === ".") break;
  }
  return { top: start, main: start };
}

/** Whether a folder is the top of a git checkout or of a jj workspace. */
export const isCheckoutTop = (folder: string): boolean =>
  exists(`${folder}/.git`) || exists(`${folder}/.jj/repo`);

/** Returns the nearest folder above `top` that has a `.gitmodules` file. */
export function gitmodulesFolderAbove(top: string): string | undefined {
  const folder = dirname(top);
  if (folder === top || folder === ".") return undefined;
  return exists(`${folder}/.gitmodules`) ? folder : gitmodulesFolderAbove(folder);
}

/** A quick test that spares most hooks from loading `submodules.ts`. */
export const mayBeSubmodule = ({ main, commonDir }: Checkout): boolean =>
  !!commonDir && !!gitmodulesFolderAbove(main);

export interface CheckoutGitOptions extends GitOptions {
  /** Set if git can read the repository, but its HEAD and index are not this checkout's. */
  problem?: string;
}

/**
 * Returns the options for git commands that read only the repository's config, refs and objects.
 * Commands that involve HEAD, the index or the files need `gitOptionsFor`.
 */
export function repositoryGitOptions(
  env: Environment,
  { top, commonDir, jjRepo }: Checkout,
): GitOptions {
  if (!jjRepo || !commonDir) return { cwd: top };
  // `GIT_DIR` switches off git's check of the owner, so git must find another user's repository by
  // itself.
  return statOf(commonDir)?.uid === statOf(env.home)?.uid
    ? { cwd: top, variables: { GIT_DIR: commonDir } }
    : { cwd: commonDir };
}
