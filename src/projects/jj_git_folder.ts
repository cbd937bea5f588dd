/**
 * Lets git work in a jj workspace that has no `.git`.
 *
 * jj keeps its commits in a git repository, but that repository's HEAD and index belong to another
 * workspace or to none, so `git status` there would list every difference between two workspaces.
 * A linked worktree solves the same problem with a small git folder that has a HEAD and an index of
 * its own, and a `commondir` file that points to the repository. This file makes such a folder in
 * carryover's cache, so nothing is written to the repository.
 */
import { statePath } from "../home/state.ts";
import type { Deadline } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import {
  exists,
  readText,
  removeFile,
  renameFile,
  statOf,
  TEMPORARY_SUFFIX,
  writeAtomic,
} from "../system/files.ts";
import { type GitOptions, NO_GIT_HOOKS, tryGit } from "../system/git.ts";
import { checksum, randomId } from "../system/hash.ts";
import { type Checkout, type CheckoutGitOptions, repositoryGitOptions } from "./checkout.ts";
import { workingCopyCommit } from "./jj_state.ts";

/** What jj itself puts in HEAD before the first commit. */
const UNBORN_HEAD = "ref: refs/jj/root";

/**
 * Replaces the index with the files of a commit, or with none, and returns whether git succeeded.
 * Git works on a copy of the old index, which keeps the cached mtimes of unchanged files, and
 * leaves no lock on the index if git is killed.
 */
async function fillIndex(
  env: Environment,
  options: GitOptions,
  index: string,
  commit: string | undefined,
): Promise<boolean> {
  const copy = `${index}.${randomId()}${TEMPORARY_SUFFIX}`;
  const modified = statOf(index)?.mtime;
  if (modified) {
    Deno.copyFileSync(index, copy);
    // Git trusts a cached mtime only if it is older than the index's own mtime.
    Deno.utimeSync(copy, modified, modified);
  }
  const result = await tryGit(
    env,
    [...NO_GIT_HOOKS, "read-tree", ...commit ? ["-i", "--reset", commit] : ["--empty"]],
    { ...options, variables: { ...options.variables, GIT_INDEX_FILE: copy } },
  );
  if (result?.ok) renameFile(copy, index);
  // The old index may be what git could not read.
  else if (result) removeFile(index);
  for (const path of [copy, `${copy}.lock`, `${index}.lock`]) removeFile(path);
  return !!result?.ok;
}

/**
 * Returns options under which HEAD is the parent of the working-copy commit. The index has the
 * files of that parent, or with `snapshot` those of the working-copy commit, which are the files
 * that `jj commit` would commit.
 */
export async function jjGitOptions(
  env: Environment,
  checkout: Checkout,
  deadline: Deadline,
  indexHolds: "parent" | "snapshot",
): Promise<CheckoutGitOptions> {
  const repository = { ...repositoryGitOptions(env, checkout), deadline };
  const failed = { ...repository, problem: "git cannot read this jj workspace's commit" };
  const snapshot = workingCopyCommit(checkout);
  const listed = snapshot &&
    await tryGit(env, ["rev-list", "--parents", "--max-count=1", snapshot, "--"], repository);
  if (!listed || !listed.ok) return failed;
  const [, parent] = listed.text.split(" ");
  const indexedCommit = indexHolds === "snapshot" ? snapshot : parent;
  const folder = statePath(env, "jjGitFolder", checksum(`${checkout.top} ${indexHolds}`));
  const options = {
    cwd: checkout.top,
    deadline,
    variables: { GIT_DIR: folder, GIT_WORK_TREE: checkout.top },
  };
  const isCurrent = (name: string, line: string | undefined): boolean =>
    attempt(() => readText(`${folder}/${name}`)) === `${line}\n`;
  const write = (name: string, line: string | undefined): void => {
    if (!isCurrent(name, line)) writeAtomic(`${folder}/${name}`, `${line}\n`);
  };
  try {
    write("commondir", checkout.commonDir);
    write("HEAD", parent ?? UNBORN_HEAD);
    const indexLabel = indexedCommit ?? "empty";
    if (exists(`${folder}/index`) && isCurrent("indexed-commit", indexLabel)) return options;
    removeFile(`${folder}/indexed-commit`);
    if (!await fillIndex(env, options, `${folder}/index`, indexedCommit)) return failed;
    write("indexed-commit", indexLabel);
    return options;
  } catch {
    return { ...repository, problem: "the cache that git needs in a jj workspace is not writable" };
  }
}
