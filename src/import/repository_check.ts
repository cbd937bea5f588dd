/**
 * Detects that a session ran in a different repository from the one now at its path. This is common
 * with containers, which mount every repository at the same path.
 */
import type { Context } from "../home/context.ts";
import type { SessionFacts } from "../hosts/shared/transcripts/turns.ts";
import { hasDomain, remoteAddressOf } from "../projects/addresses.ts";
import { type Checkout, repositoryGitOptions } from "../projects/checkout.ts";
import { hasRemote, listProjects, type Project, storedProject } from "../projects/projects.ts";
import { canonicalRemote, remoteName, remoteUrls } from "../projects/remotes.ts";
import { tryGit } from "../system/git.ts";

const pathOf = (remote: string): string => remote.slice(remote.indexOf("/"));

/**
 * Whether two remotes are the same. A host name without a domain is an alias, and matches any host.
 */
function isSameRemote(a: string, b: string): boolean {
  return a === b || (pathOf(a) === pathOf(b) && !(hasDomain(a) && hasDomain(b)));
}

/**
 * Whether a session's remote and commit show that it did not run in `project`, the project now at
 * its path. `knownCheckouts` are the other repositories on this machine.
 */
export async function ranInOtherRepository(
  { env, deadline }: Context,
  { remote, otherRemotes = [], commit = "" }: SessionFacts,
  project: Project,
  knownCheckouts: Checkout[],
): Promise<boolean> {
  const { checkout } = project;
  const namesOf = (urls: string[]): string[] =>
    urls.flatMap((url) =>
      [remoteName(url) ?? [], remoteAddressOf(env, url, [])?.remote ?? []].flat()
    );
  const sessionRemotes = remote && remoteName(remote) ? namesOf([remote, ...otherRemotes]) : [];
  if (sessionRemotes.length === 0 || !checkout?.commonDir) return false;
  const checkoutRemotes = [
    ...namesOf(remoteUrls(checkout.commonDir, env)),
    ...[project.remote ?? [], storedProject(env, project.id)?.remotes ?? []].flat()
      .map(canonicalRemote),
  ];
  if (checkoutRemotes.some((name) => sessionRemotes.some((other) => isSameRemote(name, other)))) {
    return false;
  }
  // A repository without a remote may once have had this remote, unless another is known to have
  // it.
  const belongsToOtherRepository = (name: string): boolean =>
    listProjects(env).some((other) => hasRemote(other, name)) ||
    knownCheckouts.some(({ commonDir }) =>
      commonDir && namesOf(remoteUrls(commonDir, env)).includes(name)
    );
  if (checkoutRemotes.length === 0 && !sessionRemotes.some(belongsToOtherRepository)) return false;
  // If only the remote was renamed, the repository still has the session's first commit.
  if (!/^[0-9a-f]{40,64}$/.test(commit)) return true;
  // `--missing` keeps a partial clone from asking its remote for the commit.
  const gitArgs = ["rev-list", "--max-count=1", "--missing=allow-any", commit, "--"];
  return (await tryGit(env, gitArgs, { ...repositoryGitOptions(env, checkout), deadline }))
    ?.text !== commit;
}
