/** Keeps git's answers about branches until one of the repository's refs changes. */
import { derivedCache, stampOfFiles } from "../../home/cache/derived.ts";
import type { Context } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { type Checkout, linkedGitDir } from "../../projects/checkout.ts";
import { attempt } from "../../system/errors.ts";
import { listFolder } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
import type { BranchState, BranchWork } from "./branch_work.ts";

function withSubfolders(folder: string): string[] {
  const entries = attempt(() => listFolder(folder)) ?? [];
  const names = entries.flatMap(({ name, isDirectory }) => isDirectory ? name : []).sort();
  return [folder, ...names.flatMap((name) => withSubfolders(`${folder}/${name}`))];
}

/**
 * Returns a stamp that changes when a ref moves, or when commits are fetched or pruned. Git
 * replaces a ref's file by a rename, so the stamps of the folders cover the files in them.
 */
function refsStamp({ top, commonDir }: Checkout): string {
  const gitDir = linkedGitDir(top) ?? commonDir;
  return stampOfFiles([
    ...["HEAD", "logs/HEAD", "reftable"].map((name) => `${gitDir}/${name}`),
    ...["packed-refs", "reftable", "shallow", "objects/pack"].map((name) => `${commonDir}/${name}`),
    `${top}/.jj/working_copy/checkout`,
    ...withSubfolders(`${commonDir}/refs/heads`),
    ...withSubfolders(`${commonDir}/refs/remotes`),
  ]);
}

/**
 * Returns the states by the keys of `questions`. A key is missing if git did not answer in time.
 */
export async function cachedStates(
  context: Context,
  project: string,
  checkout: Checkout,
  questions: Map<string, BranchWork>,
): Promise<Map<string, BranchState>> {
  const cache = derivedCache<[string, BranchState][]>(
    statePath(context.env, "branchStates", project, checksum(checkout.top)),
  );
  const stamp = refsStamp(checkout);
  const states = new Map(cache.current(stamp));
  const unanswered = [...questions].filter(([key]) => !states.has(key));
  if (unanswered.length === 0) return states;
  const { findMerges } = await import("./find_merges.ts");
  const found = await findMerges(context, checkout, unanswered.map(([, work]) => work));
  for (const [key, work] of unanswered) {
    const state = found.get(work);
    if (state) states.set(key, state);
  }
  if (found.size > 0) cache.write([...states], stamp);
  return states;
}
