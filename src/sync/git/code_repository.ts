/** Refuses to sync memory into a code repository, even one that holds only a README so far. */
import type { Checkout } from "../../projects/checkout.ts";
import { hasRemote, listProjects } from "../../projects/projects.ts";
import { normaliseRemote, remoteUrls } from "../../projects/remotes.ts";
import type { Environment } from "../../system/environment.ts";
import { Failure } from "../../system/errors.ts";
import { nulSeparated, tryGit } from "../../system/git.ts";
import { resolvePath } from "../../system/paths.ts";
import type { GitPeer } from "./peers.ts";
import type { Repository } from "./repository.ts";
import { remoteKey } from "./sync_remotes.ts";
import { isHostingFile } from "./commit_vault.ts";

/**
 * Whether the peer is the checkout itself or one of its remotes, or its commit is in the checkout.
 */
async function peerBelongsToCheckout(
  env: Environment,
  checkout: Checkout,
  peer: GitPeer,
  commit?: string,
): Promise<boolean> {
  const { top, commonDir = `${top}/.git` } = checkout;
  const addresses = remoteUrls(commonDir, env)
    .map((url) => normaliseRemote(url) || url.startsWith("file:") ? url : resolvePath(top, url));
  if ([top, commonDir, ...addresses].some((address) => remoteKey(address) === peer.key)) {
    return true;
  }
  return !!commit && !!(await tryGit(env, ["cat-file", "-e", commit], { cwd: top }))?.ok;
}

async function historyHasCode(repository: Repository, commit: string): Promise<boolean> {
  const log = await repository.run([
    "log",
    "--format=",
    "--name-only",
    "-z",
    "--root",
    commit,
    "--",
  ]);
  return !nulSeparated(log).every((path) => isHostingFile(path.trim()));
}

/**
 * Throws if a remote without a vault is a code repository. `commit` is its latest commit, if any.
 */
export async function refuseCodeRepository(
  env: Environment,
  { repository, peer, commit }: { repository: Repository; peer: GitPeer; commit?: string },
  checkout: Checkout | undefined,
): Promise<void> {
  const isCode = listProjects(env).some((project) => hasRemote(project, peer.key)) ||
    (checkout && await peerBelongsToCheckout(env, checkout, peer, commit)) ||
    (commit && await historyHasCode(repository, commit));
  if (!isCode) return;
  throw new Failure(
    "REFUSED",
    `Refused "${peer.name}": it is a repository for code. Memory needs a repository of its own. ` +
      "Nothing was sent",
  );
}
