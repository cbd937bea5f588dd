/** Finds the current branch of a repository that keeps its refs in git's binary reftable format. */
import { derivedCache } from "../home/cache/derived.ts";
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { deadlineIn } from "../system/deadline.ts";
import { attempt } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { checksum } from "../system/hash.ts";
import { branchIn, type Checkout } from "./checkout.ts";

const GIT_TIMEOUT_MS = { hook: 200, command: 5000 };

/**
 * Asks git for the branch. The answer is cached until `tables.list` changes, which happens with
 * every update of a ref, so most hooks start no git.
 */
export async function reftableBranch(
  { env, isHook, deadline }: Context,
  { top, reftable }: Checkout,
): Promise<string | undefined> {
  const stamp = checksum(attempt(() => readText(`${reftable}/tables.list`)) ?? "");
  const cache = derivedCache<{ branch?: string }>(
    statePath(env, "reftableBranch", checksum(top)),
  );
  const cached = cache.current(stamp);
  if (cached) return cached.branch;
  const head = await tryGit(env, ["symbolic-ref", "--quiet", "HEAD"], {
    cwd: top,
    deadline: deadlineIn(GIT_TIMEOUT_MS[isHook ? "hook" : "command"], deadline),
  });
  // Status 1 means that HEAD is detached. Any other failure is no answer, and is not cached.
  return head && head.code <= 1
    ? cache.write({ branch: branchIn(head.text) }, stamp).branch
    : undefined;
}
