/** Keeps git's answers about branches until one of the repository's refs changes. */
import { derivedCache, stampOfFiles } from "../../home/cache/derived.ts";
import type { Context } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { type Checkout, linkedGitDir } from "../../projects/checkout.ts";
import { attempt } from "../../system/errors.ts";
import { listFolder } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
import { MINUTE } from "../../system/time.ts";
import type { BranchState, BranchWork } from "./branch_work.ts";

/** A state, or the time at which a hook gave up waiting for the state. */
type Answer = BranchState | number;

/** After a shorter wait, the hook was short of time, which says nothing about the repository. */
const MIN_TIMEOUT_MS = 200;
/** Hooks try again after this long, in case the machine was only busy. */
const RETRY_AFTER_MS = 30 * MINUTE;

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
 * Once a hook has timed out, later hooks skip those questions. Commands wait longer, and still ask.
 */
export async function cachedStates(
  context: Context,
  project: string,
  checkout: Checkout,
  questions: Map<string, BranchWork>,
): Promise<Map<string, BranchState>> {
  const cache = derivedCache<[string, Answer][]>(
    statePath(context.env, "branchStates", project, checksum(checkout.top)),
  );
  const stamp = refsStamp(checkout);
  const answers = new Map(cache.current(stamp));
  const now = context.env.now();
  const unanswered = [...questions].filter(([key]) => {
    const answer = answers.get(key);
    return typeof answer === "number" ? !context.isHook || now - answer > RETRY_AFTER_MS : !answer;
  });
  if (unanswered.length > 0) {
    const started = performance.now();
    const { findMerges } = await import("./find_merges.ts");
    const found = await findMerges(context, checkout, unanswered.map(([, work]) => work));
    const timedOutAt = performance.now() - started >= MIN_TIMEOUT_MS ? now : undefined;
    for (const [key, work] of unanswered) {
      const answer = found.get(work) ?? timedOutAt;
      if (answer) answers.set(key, answer);
    }
    if (found.size > 0 || timedOutAt) cache.write([...answers], stamp);
  }
  return new Map(
    [...answers].flatMap(([key, answer]) => typeof answer === "number" ? [] : [[key, answer]]),
  );
}
