/** Which repository a deleted worktree belonged to. */
import { basename, dirname } from "pathe";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { type Environment, isWithin } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, listNames, readText } from "../system/files.ts";
import { resolvePath } from "../system/paths.ts";

/** Most repositories have one of these, so it is no evidence. */
const COMMON_BRANCH = /^(?:main|master|trunk|dev|develop|development|staging|HEAD)$/;
const WORKTREES = /(?:^|[._-])(?:worktrees?|wt)$/i;

export interface LostWorktree {
  repository: Checkout;
  /** Where the worktree's top was. */
  top: string;
}

const textOf = (path: string): string => attempt(() => readText(path)) ?? "";
const namesIn = (folder: string): string[] => attempt(() => listNames(folder)) ?? [];

/** Git goes on listing a worktree that was deleted by hand. */
function listedTop({ commonDir }: Checkout, folder: string): string | undefined {
  return namesIn(`${commonDir}/worktrees`).map((name) => `${commonDir}/worktrees/${name}`)
    .map((entry) => dirname(resolvePath(entry, textOf(`${entry}/gitdir`).trim() || "x/x")))
    .find((top) => isWithin(folder, top));
}

/** Whether it has the branch, here or on a remote, or once merged it. */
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

/** The folder and those above it, the nearest first. */
function upwards(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder || parent === "." ? [] : [folder, ...upwards(parent)];
}

/** Whether a folder is called `shop`, `shop.worktrees` or `shop-issue-12`, after a repository. */
function isNamedAfter(folder: string, { main }: Checkout): boolean {
  const [name, own] = [basename(folder), basename(main).replace(/\.git$/, "")];
  return folder !== main && name.startsWith(own) &&
    /^(?:$|[^A-Za-z0-9])/.test(name.slice(own.length));
}

/** `folder` is gone. `known` are the repositories that other sessions ran in. */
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
  // Its neighbours, and those of the folder of worktrees that it was in.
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
  // `shop-api-fix` is named after `shop-api` more than after `shop`. Namesakes leave it open.
  const nameOf = ({ repository }: LostWorktree): string => basename(repository.main);
  const [best, second] = (withBranch.length > 0 ? withBranch : candidates)
    .sort((a, b) => nameOf(b).length - nameOf(a).length);
  return best && second && nameOf(best) === nameOf(second) ? undefined : best;
}
