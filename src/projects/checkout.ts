/** What a folder's `.git` says, read directly: a hook cannot afford to start git. */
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
  /** The folder that was asked about, from `top`. Absent for `top` itself. */
  folder?: string;
  /** Set when a worktree and its main checkout have lost each other. */
  broken?: "main-missing" | "worktree-moved";
}

const readLine = (path: string): string | undefined => attempt(() => readText(path))?.trim();

const branchIn = (reference = ""): string | undefined =>
  /^(?:ref: )?refs\/heads\/(.+)$/.exec(reference)?.[1];

/** A rebase or a bisect detaches HEAD, and notes the branch that it will return to. */
function branchAtWork(gitDir: string): string | undefined {
  const rebased = readLine(`${gitDir}/rebase-merge/head-name`) ??
    readLine(`${gitDir}/rebase-apply/head-name`);
  if (rebased) return branchIn(rebased);
  const bisected = readLine(`${gitDir}/BISECT_START`);
  return bisected && !/^[0-9a-f]{40,64}$/.test(bisected) ? bisected : undefined;
}

function branchOf(gitDir: string): string | undefined {
  const branch = branchIn(readLine(`${gitDir}/HEAD`)) ?? branchAtWork(gitDir);
  // A reftable repository keeps this placeholder in HEAD.
  return branch === ".invalid" ? undefined : branch;
}

const mainOf = (commonDir: string): string =>
  basename(commonDir) === ".git" ? dirname(commonDir) : commonDir;

/** The git folder that the file `.git` of a worktree or a submodule points to. */
export function linkedGitDir(top: string): string | undefined {
  const target = /^gitdir: (.+)/.exec(readLine(`${top}/.git`) ?? "")?.[1];
  return target && realPath(resolvePath(top, target));
}

function linkedCheckout(top: string): Checkout | undefined {
  const gitDir = linkedGitDir(top);
  if (!gitDir) return undefined;
  if (!exists(`${gitDir}/HEAD`)) {
    const former = /^(.+)\/worktrees\/[^/]+$/.exec(gitDir)?.[1];
    return { top, main: former ? mainOf(former) : top, broken: "main-missing" };
  }
  const branch = branchOf(gitDir);
  const common = readLine(`${gitDir}/commondir`);
  // Without `commondir` this is a submodule or a separate git folder: a repository of its own.
  if (!common) return { top, main: top, commonDir: gitDir, branch };
  const commonDir = resolvePath(gitDir, common);
  const back = realPath(resolvePath(gitDir, readLine(`${gitDir}/gitdir`) ?? ""));
  const broken = back === `${top}/.git` ? undefined : "worktree-moved";
  return { top, main: mainOf(commonDir), commonDir, branch, broken };
}

/** The checkout that holds `folder`. A dotfiles repository at the home folder does not count. */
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
