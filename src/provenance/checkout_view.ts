/** Restates sessions' edits and pull requests in terms of one repository. */
import { worktreesOf } from "../handoff/git/inspect.ts";
import type { Checkout } from "../projects/checkout.ts";
import { remoteUrls } from "../projects/remotes.ts";
import { type Environment, isWithin } from "../system/environment.ts";
import { resolvePath } from "../system/paths.ts";
import type { Activity } from "./activity.ts";

/** Returns a test of whether an address names the repository of a remote, or a fork of it. */
function ownPullRequestTest(
  env: Environment,
  { commonDir = "" }: Checkout,
): (pullRequest: { address: string }) => boolean {
  const names = remoteUrls(commonDir, env)
    .map((url) => url.toLowerCase().replace(/(?:\.git)?\/?$/, "").replace(/.*[/:]/, ""));
  return ({ address }) =>
    names.length === 0 ||
    names.some((name) => address.toLowerCase().split("/").slice(4).includes(name));
}

/**
 * Returns a function that drops other repositories' pull requests, and makes the paths of edits in
 * the repository's other worktrees relative. `sessionsTop` is the folder to which the sessions'
 * paths are relative, which for a submodule may be its parent's.
 */
export function fitToCheckout(
  env: Environment,
  checkout: Checkout,
  sessionsTop = checkout.top,
): <Work extends Pick<Activity, "edits" | "pullRequests">>(work: Work) => Work {
  const isOwn = ownPullRequestTest(env, checkout);
  const tops = worktreesOf(checkout, checkout.commonDir ?? "").sort((a, b) => b.length - a.length);
  return (work) => ({
    ...work,
    pullRequests: work.pullRequests.filter(isOwn),
    edits: work.edits.map((edit) => {
      if (sessionsTop === checkout.top && !/^(?:\/|\w:)/.test(edit.path)) return edit;
      const path = resolvePath(sessionsTop, edit.path);
      const top = tops.find((top) => isWithin(path, top));
      return { ...edit, path: top ? path.slice(top.length + 1) : path };
    }),
  });
}
