/** Works out which repository a deleted worktree belonged to. */
import { basename, dirname } from "pathe";
import {
  type Checkout,
  findCheckout,
  isCheckoutTop,
  repositoryGitOptions,
} from "../projects/checkout.ts";
import { deadlineIn } from "../system/deadline.ts";
import { type Environment, isWithin } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, listNames, readText } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { resolvePath } from "../system/paths.ts";

/** Most repositories have one of these branches, so having it proves nothing. */
const COMMON_BRANCH = /^(?:main|master|trunk|dev|develop|development|staging|HEAD)$/;
/** Matches the name of a folder that holds worktrees, such as `.worktrees` or `shop-wt`. */
const WORKTREES_FOLDER = /(?:^|[._-])(?:worktrees?|wt)$/i;

const GIT_TIMEOUT_MS = 5000;

export interface DeletedWorktree {
  repository: Checkout;
  /** The path of the worktree's top folder, before it was deleted. */
  top: string;
}

const textOf = (path: string): string => attempt(() => readText(path)) ?? "";
const namesIn = (folder: string): string[] => attempt(() => listNames(folder)) ?? [];

/**
 * Returns the top of the repository's registered worktree that contains `folder`. Git still lists a
 * worktree that was deleted by hand.
 */
function registeredWorktreeTop({ commonDir }: Checkout, folder: string): string | undefined {
  return namesIn(`${commonDir}/worktrees`).map((name) => `${commonDir}/worktrees/${name}`)
    .map((entry) => dirname(resolvePath(entry, textOf(`${entry}/gitdir`).trim() || "x/x")))
    .find((top) => isWithin(folder, top));
}

/** `hasOrMergedBranch` for a repository whose refs and reflog only git can read. */
async function reftableHasOrMergedBranch(
  env: Environment,
  repository: Checkout,
  branch: string,
): Promise<boolean> {
  const options = {
    ...repositoryGitOptions(env, repository),
    deadline: deadlineIn(GIT_TIMEOUT_MS),
  };
  const linesOf = async (command: string): Promise<string[]> =>
    (await tryGit(env, command.split(" "), options))?.text.split("\n") ?? [];
  const [refs, reflog] = await Promise.all([
    linesOf("for-each-ref --format=%(refname) refs/heads refs/remotes"),
    linesOf("log --no-show-signature --walk-reflogs --format=%gs main-worktree/HEAD --"),
  ]);
  return refs.some((ref) => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "") === branch) ||
    reflog.some((message) => message.startsWith(`merge ${branch}:`));
}

/** Whether a repository has the branch, locally or on a remote, or once merged it. */
async function hasOrMergedBranch(
  env: Environment,
  repository: Checkout,
  branch: string | undefined,
): Promise<boolean> {
  if (!branch || COMMON_BRANCH.test(branch) || branch.includes("..")) return false;
  if (repository.reftable) return await reftableHasOrMergedBranch(env, repository, branch);
  const { commonDir } = repository;
  const refFolders = [
    "heads",
    ...namesIn(`${commonDir}/refs/remotes`).map((name) => `remotes/${name}`),
  ];
  return refFolders.some((refFolder) =>
    exists(`${commonDir}/refs/${refFolder}/${branch}`) ||
    textOf(`${commonDir}/packed-refs`).includes(` refs/${refFolder}/${branch}\n`)
  ) || textOf(`${commonDir}/logs/HEAD`).includes(`\tmerge ${branch}:`);
}

/** Returns the folder and its ancestors, nearest first. */
function selfAndAncestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder || parent === "." ? [] : [folder, ...selfAndAncestors(parent)];
}

/**
 * Whether a folder is named after a repository, as `shop.worktrees` and `shop-issue-12` are after
 * `shop`.
 */
function isNamedAfter(folder: string, { main }: Checkout): boolean {
  const [name, repositoryName] = [basename(folder), basename(main).replace(/\.git$/, "")];
  return folder !== main && name.startsWith(repositoryName) &&
    /^(?:$|[^A-Za-z0-9])/.test(name.slice(repositoryName.length));
}

/**
 * Finds the repository of a deleted `folder`, among the repositories near it on disk and the
 * `knownCheckouts` that other sessions ran in.
 *
 * A repository that still lists the worktree wins. Otherwise the folder must be named after a
 * repository, and a second sign is needed: the path says "worktrees", or the repository has the
 * session's branch. For example, `~/shop-issue-12` belongs to `~/shop` only if `shop` has the
 * branch, but `~/shop.worktrees/fix` belongs to it in any case.
 */
export async function findDeletedWorktree(
  env: Environment,
  folder: string,
  branch: string | undefined,
  knownCheckouts: Checkout[],
): Promise<DeletedWorktree | undefined> {
  const ancestors = selfAndAncestors(folder).filter((path) => !isWithin(env.home, path));
  const deleted = ancestors.filter((path) => !exists(path));
  const outermost = deleted.at(-1) ?? folder;
  const worktreesFolder = ancestors.find((path) => WORKTREES_FOLDER.test(basename(path)));
  // The repositories beside the deleted folder, beside its parent, and beside the worktrees folder.
  const nearby = [
    ...new Set([outermost, dirname(outermost), worktreesFolder ?? outermost].map(dirname)),
  ]
    .flatMap((parent) => namesIn(parent).map((name) => `${parent}/${name}`))
    .filter(isCheckoutTop).map((path) => findCheckout(env, path));
  const repositories = [
    ...new Map([...nearby, ...knownCheckouts].map((checkout) => [checkout.main, checkout]))
      .values(),
  ]
    .filter(({ commonDir }) => commonDir);
  for (const repository of repositories) {
    const top = registeredWorktreeTop(repository, folder);
    if (top) return { repository, top };
  }
  const candidates: (DeletedWorktree & { hasBranch: boolean })[] = [];
  for (const repository of repositories) {
    const namedFolder = ancestors.findLast((path) =>
      isNamedAfter(path, repository) && !isWithin(repository.main, path)
    );
    if (!namedFolder) continue;
    const suffix = basename(namedFolder).slice(basename(repository.main).length);
    const pathSaysWorktree = suffix
      ? /^[._-]+(?:worktrees?|wt)$/i.test(suffix)
      : !!worktreesFolder && isWithin(namedFolder, worktreesFolder);
    const hasBranch = await hasOrMergedBranch(env, repository, branch);
    const top = deleted.includes(namedFolder) && !pathSaysWorktree
      ? namedFolder
      : deleted.findLast((path) => path.length > namedFolder.length);
    if (pathSaysWorktree || hasBranch) {
      candidates.push({ repository, top: top ?? namedFolder, hasBranch });
    }
  }
  const withBranch = candidates.filter(({ hasBranch }) => hasBranch);
  // The longest name wins: `shop-api-fix` belongs to `shop-api`, not `shop`. A tie gives no result.
  const nameOf = ({ repository }: DeletedWorktree): string => basename(repository.main);
  const [best, second] = (withBranch.length > 0 ? withBranch : candidates)
    .sort((a, b) => nameOf(b).length - nameOf(a).length);
  return best && second && nameOf(best) === nameOf(second) ? undefined : best;
}
