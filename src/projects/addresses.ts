/** Turns a remote URL from a repository's config into a name that is the same on every machine. */
import type { Environment } from "../system/environment.ts";
import { canonicalRemote, normaliseRemote } from "./remotes.ts";
import { sshHostName } from "./ssh_config.ts";

/** Git's `url.<base>.insteadOf <prefix>`. */
export interface UrlRewrite {
  base: string;
  prefix: string;
}

/** The name of a repository's remote, in the form `host/path`. */
export interface RemoteAddress {
  remote: string;
  /**
   * The normalised URL before any rewriting, if that differs. Older projects are stored under it.
   */
  written?: string;
}

const HOSTING_SERVICES =
  /^(?:github\.com|gitlab\.com|bitbucket\.org|dev\.azure\.com|codeberg\.org)\//;

const hostOf = (remote: string): string => remote.slice(0, remote.indexOf("/"));

/** Whether a remote's host is a domain name, which means the same on every machine. */
export function hasDomain(remote: string): boolean {
  return /\.[a-z][\w-]*$/.test(hostOf(remote));
}

/** Applies the `insteadOf` rule with the longest matching prefix, as git does. */
function applyRewrites(url: string, rewrites: UrlRewrite[]): string {
  const [longest] = rewrites.filter(({ prefix }) => url.startsWith(prefix))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  return longest ? longest.base + url.slice(longest.prefix.length) : url;
}

/**
 * Chooses between a remote's name and the target that a rewrite or an ssh alias resolves it to. The
 * name wins if the target is only a local route to the repository, such as a mirror or a tunnel.
 */
function preferredName(name: string | undefined, target: string | undefined): string | undefined {
  if (!name || !target) return name ?? target;
  const isTunnel = /^(?:localhost|127\.[\d.]+|\[?::1\]?)$/.test(hostOf(target));
  const isHostingService = HOSTING_SERVICES.test(canonicalRemote(name));
  return isTunnel || isHostingService || (hasDomain(name) && !hasDomain(target)) ? name : target;
}

/**
 * Names the remote at `url`, resolving rewrites and ssh aliases. Undefined for a path or a bundle.
 */
export function remoteAddressOf(
  env: Environment,
  url: string,
  rewrites: UrlRewrite[],
): RemoteAddress | undefined {
  const written = normaliseRemote(url);
  const rewrittenUrl = applyRewrites(url, rewrites);
  let resolved = normaliseRemote(rewrittenUrl);
  // Only ssh URLs can use an alias: `ssh://…`, `git+ssh://…`, or `host:path` without a scheme.
  if (resolved && !/^(?![\w+]*ssh)[\w+.-]+:\/\//i.test(rewrittenUrl)) {
    const alias = hostOf(resolved);
    const host = sshHostName(env, alias)?.toLowerCase();
    resolved = preferredName(resolved, host && host + resolved.slice(alias.length));
  }
  const best = preferredName(written, resolved);
  const remote = best && canonicalRemote(best);
  return remote ? { remote, written: written === remote ? undefined : written } : undefined;
}
