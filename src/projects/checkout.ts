/**
 * Finds a folder's checkout by reading `.git` directly, because starting git is too slow for a
 * hook.
 */
import { basename, dirname, relative } from "pathe";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, readText, realPath, statOf } from "../system/files.ts";
import { resolvePath } from "../system/paths.ts";

export interface Checkout {
  /** The top of the work tree, or the folder itself outside git. */
  top: string;
  /** The main checkout's top. It differs from `top` in a linked worktree. */
  main: string;
  /** The git folder that all worktrees share. */
  commonDir?: string;
  branch?: string;
  /** The folder that was looked up, relative to `top`. Absent for `top` itself. */
  folder?: string;
  /** Set when the link between a worktree and its main checkout is broken. */
  broken?: "main-missing" | "worktree-moved";
}

const readLine = (path: string): string | undefined => attempt(() => readText(path))?.trim();

const branchIn = (reference = ""): string | undefined =>
  /^(?:ref: )?refs\/heads\/(.+)$/.exec(reference)?.[1];

/** Returns the branch that a rebase or a bisect, which both detach HEAD, will return to. */
function branchDuringRebaseOrBisect(gitDir: string): string | undefined {
  const rebased = readLine(`${gitDir}/rebase-merge/head-name`) ??
    readLine(`${gitDir}/rebase-apply/head-name`);
  if (rebased) return branchIn(rebased);
  const bisected = readLine(`${gitDir}/BISECT_START`);
  return bisected && !/^[0-9a-f]{40,64}$/.test(bisected) ? bisected : undefined;
}

function branchOf(gitDir: string): string | undefined {
  const branch = branchIn(readLine(`${gitDir}/HEAD`)) ?? branchDuringRebaseOrBisect(gitDir);
  // A reftable repository keeps this placeholder in HEAD.
  return branch === ".invalid" ? undefined : branch;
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
  const branch = branchOf(gitDir);
  const common = readLine(`${gitDir}/commondir`);
  // Without `commondir` this is a submodule or a separate git folder: a repository of its own.
  if (!common) return { top, main: top, commonDir: gitDir, branch };
  const commonDir = resolvePath(gitDir, common);
  const backLink = realPath(resolvePath(gitDir, readLine(`${gitDir}/gitdir`) ?? ""));
  const broken = backLink === `${top}/.git` ? undefined : "worktree-moved";
  return { top, main: mainCheckoutOf(commonDir), commonDir, branch, broken };
}

/**
 * Finds the checkout that contains `folder`. A dotfiles repository in the home folder is ignored.
 */
export function findCheckout(env: Environment, folder: string): Checkout {
  const start = realPath(folder);
  const home = realPath(env.home);
  for (let top = start; top !== home; top = dirname(top)) {
    const marker = statOf(`${top}/.git`);
    const checkout = marker?.isDirectory && exists(`${top}/.git/HEAD`)
      ? { top, main: top, commonDir: `${top}/.git`, branch: branchOf(`${top}/.git`) }
      : marker?.isFile && linkedCheckout(top);
    if (checkout) return top === start ? checkout : { ...checkout, folder: relative(top, start) };
    if (dirname(top) === top || dirname(top) === ".") break;
  }
  return { top: start, main: start };
}
