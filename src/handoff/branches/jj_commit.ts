/** Finds jj's working-copy commit, whether or not the workspace has a `.git`. */
import type { Checkout } from "../../projects/checkout.ts";
import { workingCopyCommit } from "../../projects/jj_state.ts";
import { exists } from "../../system/files.ts";

export function jjCommitOf(checkout: Checkout): string | undefined {
  const { jjRepo = `${checkout.top}/.jj/repo` } = checkout;
  return exists(jjRepo) ? workingCopyCommit({ ...checkout, jjRepo }) : undefined;
}
