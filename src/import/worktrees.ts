/** Works out which repository a deleted worktree belonged to. */
import { basename, dirname } from "pathe";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { type Environment, isWithin } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, listNames, readText } from "../system/files.ts";
import { resolvePath } from "../system/paths.ts";

/** Most repositories have one of these branches, so having it proves nothing. */
const COMMON_BRANCH = /^(?:main|master|trunk|dev|develop|development|staging|HEAD)$/;
/** Matches the name of a folder that holds worktrees, such as `.worktrees` or `shop-wt`. */
const WORKTREES = /(?:^|[._-])(?:worktrees?|wt)$/i;

export interface LostWorktree {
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
function listedTop({ commonDir }: Checkout, folder: string): string | undefined {
  return namesIn(`${commonDir}/worktrees`).map((name) => `${commonDir}/worktrees/${name}`)
    .map((entry) => dirname(resolvePath(entry, textOf(`${entry}/gitdir`).trim() || "x/x")))
    .find((top) => isWithin(folder, top));
}

/** Whether a repository has the branch, locally or on a remote, or once merged it. */
function knowsBranch({ commonDir }: Checkout, branch: string | undefined): boolean {
  if (!branch || COMMON_BRANCH.test(branch) || branch.includes("..")) return false;
  const places = [
    "heads",
    ...namesIn(`${commonDir}/refs/remotes`).map((name) => `remotes/${name}`),
  ];
  return places.some((place) =>
    exists(`${commonDir}/refs/${place}/${branch}`) ||
    textOf(`${commonDir}/packed-refs`).includes(` refs/${place}/${branch}\n`)
  ) || textOf(`${commonDir}/logs/HEAD`).includes(`\tmerge ${branch}:`);
}

/** Returns the folder and its ancestors, nearest first. */
function upwards(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder || parent === "." ? [] : [folder, ...upwards(parent)];
}

/**
 * Whether a folder is named after a repository, as `shop.worktrees` and `shop-issue-12` are after
 * `shop`.
 */
function isNamedAfter(folder: string, { main }: Checkout): boolean {
  const [name, own] = [basename(folder), basename(main).replace(/\.git$/, "")];
  return folder !== main && name.startsWith(own) &&
    /^(?:$|[^A-Za-z0-9])/.test(name.slice(own.length));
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
export function lostWorktree(
  env: Environment,
  folder: string,
  branch: string | undefined,
  known: Checkout[],
): LostWorktree | undefined {
  const line = upwards(folder).filter((path) => !isWithin(env.home, path));
  const gone = line.filter((path) => !exists(path));
  const outermost = gone.at(-1) ?? folder;
  const holder = line.find((path) => WORKTREES.test(basename(path)));
  // The repositories beside the deleted folder, beside its parent, and beside the worktrees folder.
  const nearby = [...new Set([outermost, dirname(outermost), holder ?? outermost].map(dirname))]
    .flatMap((parent) => namesIn(parent).map((name) => `${parent}/${name}`))
    .filter((path) => exists(`${path}/.git`)).map((path) => findCheckout(env, path));
  const repositories = [...new Map([...nearby, ...known].map((one) => [one.main, one])).values()]
    .filter(({ commonDir }) => commonDir);
  for (const repository of repositories) {
    const top = listedTop(repository, folder);
    if (top) return { repository, top };
  }
  const candidates = repositories.flatMap((repository) => {
    const named = line.findLast((path) =>
      isNamedAfter(path, repository) && !isWithin(repository.main, path)
    );
    if (!named) return [];
    const suffix = basename(named).slice(basename(repository.main).length);
    const isSaid = suffix
      ? /^[._-]+(?:worktrees?|wt)$/i.test(suffix)
      : !!holder && isWithin(named, holder);
    const hasBranch = knowsBranch(repository, branch);
    const top = gone.includes(named) && !isSaid
      ? named
      : gone.findLast((path) => path.length > named.length);
    return isSaid || hasBranch ? { repository, top: top ?? named, hasBranch } : [];
  });
  const withBranch = candidates.filter(({ hasBranch }) => hasBranch);
  // The longest name wins: `shop-api-fix` belongs to `shop-api`, not `shop`. A tie gives no result.
  const nameOf = ({ repository }: LostWorktree): string => basename(repository.main);
  const [best, second] = (withBranch.length > 0 ? withBranch : candidates)
    .sort((a, b) => nameOf(b).length - nameOf(a).length);
  return best && second && nameOf(best) === nameOf(second) ? undefined : best;
}
