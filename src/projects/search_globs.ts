/** The uncached search for a glob's files: walks the work tree, and reads git's renames. */
import type { Deadline } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import type { PrefixExistsTest } from "../text/globs.ts";
import type { Checkout } from "./checkout.ts";
import { readRenames, renameFollower } from "./renames.ts";
import { fileFinder } from "./work_tree.ts";

/** The result for one glob. If neither field is set, the search ran out of time. */
export interface GlobSearchResult {
  /** A path that the glob matches. While the path exists, no new search is needed. */
  matchedPath?: string;
  /** Set when the glob matches nothing: the new globs of its files, or `[]` if they are gone. */
  newGlobs?: string[];
}

export async function searchGlobs(
  env: Environment,
  checkout: Checkout,
  globs: string[],
  { cache: cachePath, deadline, pathExists }: {
    cache: string;
    deadline: Deadline;
    pathExists: PrefixExistsTest;
  },
): Promise<GlobSearchResult[]> {
  const { top, commonDir } = checkout;
  // The walk gets half of the remaining time, so that a large work tree leaves time for git.
  const find = fileFinder(top, pathExists, (performance.now() + deadline) / 2);
  const matches = globs.map(find);
  const needsRenames = commonDir && matches.includes(false);
  const followRenames = renameFollower(
    top,
    needsRenames ? await readRenames(env, { checkout, cache: cachePath, deadline }) : [],
  );
  return globs.map((glob, index) => {
    const match = matches[index];
    return match === false ? { newGlobs: followRenames(glob) } : { matchedPath: match };
  });
}
