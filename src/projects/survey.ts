/** Gathering the facts about a checkout that its identity rests on. */
import type { Context } from "../home/context.ts";
import { isPast, within } from "../system/deadline.ts";
import { type Environment, pathFromUri } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, modifiedAt, readSlice, statOf } from "../system/files.ts";
import { isRefusal, nulSeparated, tryGit } from "../system/git.ts";
import { resolvePath } from "../system/paths.ts";
import { type Address, addressOf } from "./addresses.ts";
import type { Checkout } from "./checkout.ts";
import type { Remotes } from "./git_config.ts";
import { bornAt } from "./places.ts";
import { normaliseRemote, remoteUrls } from "./remotes.ts";

export interface Survey {
  address?: Address;
  /** Whether it has a remote of any kind. */
  tied: boolean;
  cloned: boolean;
  /** Whether it is a clone whose remotes were removed, as when a starter becomes something new. */
  cutLoose: boolean;
  /** Absent before the first commit, in a shallow clone, and where git did not say. */
  commit?: string;
  /** Whether `formerCommit` is in the repository. Undefined if there is none, or git did not say. */
  hasFormer?: boolean;
  git: "answered" | "refused" | "slow" | "failed";
}

/** Git writes `description` once, and a move or a backup keeps its time. */
export function marksOf({ commonDir }: Checkout): string[] {
  if (!commonDir) return [];
  const [written, born] = [modifiedAt(statOf(`${commonDir}/description`)), bornAt(commonDir)];
  return [written ? `w${written}` : [], born ? `b${born}:${statOf(commonDir)?.ino}` : []].flat();
}

/** The folder that it pulls from, if its first remote is one. */
export function sourceFolder(env: Environment, { main, commonDir }: Checkout): string | undefined {
  const [url] = commonDir ? remoteUrls(commonDir, env) : [];
  return url && !normaliseRemote(url) ? resolvePath(main, pathFromUri(url)) : undefined;
}

/** What it was cloned from, for as long as the reflog remembers. */
function clonedFrom(commonDir: string): string | undefined {
  return /^.*\tclone: from (.*)/.exec(
    attempt(() => readSlice(`${commonDir}/logs/HEAD`, 0, 4096)) ?? "",
  )
    ?.[1];
}

export async function survey(
  context: Context,
  { top, commonDir }: Checkout,
  { urls, direct }: Remotes,
  formerCommit: string | undefined,
  formerRemote: string | undefined,
): Promise<Survey> {
  if (!commonDir) return { tied: false, cloned: false, cutLoose: false, git: "answered" };
  const deadline = within(context.isHook ? 400 : 60_000, context.deadline);
  const ask = (...args: string[]) => tryGit(context.env, args, { cwd: top, deadline });
  // A shallow clone's oldest commit is only where the download stopped.
  const isShallow = exists(`${commonDir}/shallow`);
  const [roots, former, config] = await Promise.all([
    ask("rev-list", "--max-parents=0", "--first-parent", "--ignore-missing", "HEAD", "--"),
    formerCommit ? ask("cat-file", "-e", formerCommit) : undefined,
    urls.length > 0 ? ask("config", "-z", "--get-regexp", "^url\\..*\\.insteadof$") : undefined,
  ]);
  const rewrites = (config ? nulSeparated(config) : []).flatMap((entry) => {
    const [, base, prefix] = /^url\.(.*)\.insteadof\n(.*)/.exec(entry) ?? [];
    return base && prefix ? { base, prefix } : [];
  });
  const source = clonedFrom(commonDir);
  const answered = roots?.ok && (urls.length === 0 || config);
  const firstOf = (some: string[]): Address | undefined =>
    some.map((url) => addressOf(context.env, url, rewrites)).find(Boolean);
  // A checkout that goes by a remote in its own config keeps that name beside an included `origin`.
  const own = formerRemote && direct.length < urls.length ? firstOf(direct) : undefined;
  return {
    address: own && own.remote === formerRemote ? own : firstOf(urls),
    tied: urls.length > 0,
    cloned: source !== undefined,
    // A bundle is how a repository crosses an air gap, and is not there to pull from afterwards.
    cutLoose: urls.length === 0 && source !== undefined && !source.endsWith(".bundle"),
    commit: roots?.ok && !isShallow && roots.text || undefined,
    hasFormer: isRefusal(former) ? undefined : former?.ok,
    git: answered
      ? "answered"
      : isRefusal(roots)
      ? "refused"
      : isPast(deadline - 5)
      ? "slow"
      : "failed",
  };
}
