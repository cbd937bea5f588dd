/** Tells a repository's pull requests from those that a session opened in another repository. */
import type { Checkout } from "../projects/checkout.ts";
import { remoteUrls } from "../projects/remotes.ts";
import type { Environment } from "../system/environment.ts";

/** Returns a test of whether an address names the repository of a remote, or a fork of it. */
export function ownPullRequestTest(
  env: Environment,
  { commonDir = "" }: Checkout,
): (pullRequest: { address: string }) => boolean {
  const names = remoteUrls(commonDir, env)
    .map((url) => url.toLowerCase().replace(/(?:\.git)?\/?$/, "").replace(/.*[/:]/, ""));
  return ({ address }) =>
    names.length === 0 ||
    names.some((name) => address.toLowerCase().split("/").slice(4).includes(name));
}
