/** Says where, and with which variables, to run git on a checkout. */
import { type Deadline, NO_DEADLINE } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";

import { type Checkout, type CheckoutGitOptions, repositoryGitOptions } from "./checkout.ts";

/**
 * Returns the options with which `git` and `tryGit` see this checkout's HEAD, index and files.
 *
 * ```ts
 * const options = await gitOptionsFor(env, checkout, deadline);
 * await tryGit(env, ["blame", "--", path], options);
 * ```
 *
 * For a git checkout, that is just its top folder. In a jj workspace without `.git`, HEAD is the
 * parent of the working-copy commit, as it is in a workspace with `.git`.
 */
export async function gitOptionsFor(
  env: Environment,
  checkout: Checkout,
  deadline: Deadline = NO_DEADLINE,
): Promise<CheckoutGitOptions> {
  return checkout.jjRepo
    ? await (await import("./jj_git_folder.ts")).jjGitOptions(env, checkout, deadline, "parent")
    : { ...repositoryGitOptions(env, checkout), deadline };
}
