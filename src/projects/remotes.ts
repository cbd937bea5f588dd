/** Normalises remote URLs, so that all the URLs of one repository give one name. */
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readRemotes } from "./git_config.ts";

/**
 * Reduces a network URL to `host/path`, without scheme, user, password or port: both
 * `https://me@host:8443/a/b.git` and `git@host:a/b` give `host/a/b`. Returns undefined for paths
 * and bundles, which do not identify a project.
 */
export function normaliseRemote(url: string): string | undefined {
  if (/^(?:file:|[A-Za-z]:[\\/]|[\w+.-]+::)/.test(url)) return undefined;
  const match = /^[a-z][\w+.-]*:\/\/(?:[^/]*@)?(\[[^\]]+\]|[^/:]+)(?::\d*)?\/([^?#]+)/i.exec(url) ??
    /^(?:[^/@]+@)?([^/:\\]+):(?!\/\/)(.+)$/.exec(url);
  if (!match?.[1] || !match[2]) return undefined;
  const path = match[2].split("/").filter((part) => part !== "").join("/").replace(/\.git$/, "");
  return path ? `${match[1]}/${path}`.toLowerCase() : undefined;
}

/** Parses a remote that a user typed: a git URL, or `host/path` as carryover prints it. */
export function parseTypedRemote(typed: string): string | undefined {
  const remote = normaliseRemote(typed) ??
    /^\w[\w-]*\.[\w.-]+\/[\w./-]+$/.exec(typed)?.[0].toLowerCase();
  return remote && canonicalRemote(remote);
}

/**
 * Rewrites for hosting services that give a repository a different host or path in each protocol.
 */
const SERVICE_REWRITES: [RegExp, string][] = [
  [/^(?:ssh|altssh|www)\.(github\.com|gitlab\.com|bitbucket\.org)\//, "$1/"],
  [/^ssh\.(gitlab\.[^/]+\.[^/]+)\//, "$1/"],
  [
    /^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com\/v3\/([^/]+\/[^/]+)\//,
    "dev.azure.com/$1/_git/",
  ],
  [/^([^./]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, "dev.azure.com/$1/"],
  [/\/_(?:git|ssh)\/(?:_(?:optimized|full)\/)?([^/]+)$/, "/_git/$1"],
  // Azure DevOps leaves out a project that has its repository's name.
  [/^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)$/, "$1/$2/_git/$2"],
  // Bitbucket Server has `scm` in its https addresses alone. On gitlab.com that would be a group.
  [/^(?!gitlab\.)([^/]+)\/(?:bitbucket\/|stash\/|git\/)?scm\/([^/]+\/[^/]+)$/, "$1/$2"],
];

/** Converts a normalised remote to the form that is the same for all protocols. */
export function canonicalRemote(remote: string): string {
  const decoded = attempt(() => decodeURI(remote).toLowerCase()) ?? remote;
  return SERVICE_REWRITES.reduce((name, [from, to]) => name.replace(from, to), decoded);
}

/** Returns the canonical remote that identifies the project of a clone from this URL. */
export function remoteName(address: string | undefined): string | undefined {
  const remote = address && normaliseRemote(address);
  return remote && canonicalRemote(remote);
}

/** The addresses of a repository's remotes as they are written: `origin` first, then by name. */
export function remoteUrls(commonDir: string, env: Environment): string[] {
  return readRemotes(commonDir, env).urls;
}
