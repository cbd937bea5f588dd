/**
 * Gathers the facts that identify a checkout: its remote, its root commit and how it was cloned.
 */
import type { Context } from "../home/context.ts";
import { deadlineIn, isPast } from "../system/deadline.ts";
import { type Environment, pathFromUri } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, modifiedAt, readSlice, statOf } from "../system/files.ts";
import { type GitResult, isOwnershipRefusal, nulSeparated, tryGit } from "../system/git.ts";
import { resolvePath } from "../system/paths.ts";
import { type RemoteAddress, remoteAddressOf } from "./addresses.ts";
import { type Checkout, repositoryGitOptions } from "./checkout.ts";
import type { Remotes } from "./git_config.ts";
import { workingCopyCommit } from "./jj_state.ts";
import { birthTimeOf } from "./checkout_note.ts";
import { normaliseRemote, remoteUrls } from "./remotes.ts";

export interface CheckoutFacts {
  address?: RemoteAddress;
  hasAnyRemote: boolean;
  isClone: boolean;
  /** Whether it is a clone whose remotes were removed, as when a template starts a new project. */
  remoteRemoved: boolean;
  /**
   * The root commit. Absent before the first commit, in a shallow clone, and if git gave no answer.
   */
  commit?: string;
  /**
   * Whether `formerCommit` is in the repository. Undefined if none was given, or git gave no
   * answer.
   */
  hasFormerCommit?: boolean;
  git: "answered" | "refused" | "slow" | "failed";
}

/**
 * Returns marks that identify one clone and survive a move: `w` with the mtime of
 * `.git/description`, and `b` with the creation time and inode of `.git`. Git writes `description`
 * only once, and a move or a backup preserves its mtime.
 */
export function repositoryMarks({ commonDir }: Checkout): string[] {
  if (!commonDir) return [];
  const [descriptionMtime, birthTime] = [
    modifiedAt(statOf(`${commonDir}/description`)),
    birthTimeOf(commonDir),
  ];
  return [
    descriptionMtime ? `w${descriptionMtime}` : [],
    birthTime ? `b${birthTime}:${statOf(commonDir)?.ino}` : [],
  ].flat();
}

/** Returns the checkout's first remote, if that is a local folder. */
export function localRemoteFolder(
  env: Environment,
  { main, commonDir }: Checkout,
): string | undefined {
  const [url] = commonDir ? remoteUrls(commonDir, env) : [];
  return url && !normaliseRemote(url) ? resolvePath(main, pathFromUri(url)) : undefined;
}

/** Returns the source of a clone from the reflog's first line, until that line expires. */
function clonedFrom(commonDir: string, reftableLog: GitResult | undefined): string | undefined {
  if (reftableLog) return /^clone: from (.*)/.exec(reftableLog.text)?.[1];
  return /^.*\tclone: from (.*)/.exec(
    attempt(() => readSlice(`${commonDir}/logs/HEAD`, 0, 4096)) ?? "",
  )
    ?.[1];
}

/** Prints the reflog's line about the clone, which only git can read from a reftable. */
const CLONE_LOG_ARGS = [
  ..."log --no-show-signature --walk-reflogs --ignore-missing --format=%gs".split(" "),
  "--grep-reflog=^clone: from ",
  "main-worktree/HEAD",
  "--",
];

const URL_SETTINGS = "^(url\\..*\\.insteadof|remote\\..*\\.url)$";

export async function gatherCheckoutFacts(
  context: Context,
  checkout: Checkout,
  { urls: certainUrls, direct, unconfirmed }: Remotes,
  formerCommit: string | undefined,
  formerRemote: string | undefined,
): Promise<CheckoutFacts> {
  const { commonDir, jjRepo, reftable } = checkout;
  if (!commonDir) {
    return { hasAnyRemote: false, isClone: false, remoteRemoved: false, git: "answered" };
  }
  const deadline = deadlineIn(context.isHook ? 400 : 60_000, context.deadline);
  const options = { ...repositoryGitOptions(context.env, checkout), deadline };
  const runGit = (...args: string[]) => tryGit(context.env, args, options);
  // jj rewrites its working-copy commit with every change, so the history starts at its parent.
  const workingCopy = jjRepo && workingCopyCommit(checkout);
  const head = workingCopy ? `${workingCopy}^` : "HEAD";
  // A shallow clone's oldest commit is only where the download stopped.
  const isShallow = exists(`${commonDir}/shallow`);
  const needsConfig = certainUrls.length + unconfirmed.length > 0;
  const [roots, formerCommitCheck, config, reftableLog] = await Promise.all([
    runGit("rev-list", "--max-parents=0", "--first-parent", "--ignore-missing", head, "--"),
    formerCommit ? runGit("cat-file", "-e", formerCommit) : undefined,
    needsConfig ? runGit("config", "-z", "--get-regexp", URL_SETTINGS) : undefined,
    reftable ? runGit(...CLONE_LOG_ARGS) : undefined,
  ]);
  const settings = config ? nulSeparated(config) : [];
  const rewrites = settings.flatMap((entry) => {
    const [, base, prefix] = /^url\.(.*)\.insteadof\n(.*)/.exec(entry) ?? [];
    return base && prefix ? { base, prefix } : [];
  });
  const source = clonedFrom(commonDir, reftableLog);
  const answered = roots?.ok && (!needsConfig || config) && (!reftable || reftableLog);
  const firstAddressOf = (candidateUrls: string[]): RemoteAddress | undefined =>
    candidateUrls.map((url) => remoteAddressOf(context.env, url, rewrites)).find(Boolean);
  // Until git answers, a remote that git confirmed before still counts.
  const isConfirmed = (url: string): boolean =>
    config
      ? settings.some((entry) => entry.startsWith("remote.") && entry.endsWith(`\n${url}`))
      : !!formerRemote && firstAddressOf([url])?.remote === formerRemote;
  const urls = [...certainUrls, ...unconfirmed.filter(isConfirmed)];
  // A checkout already identified by a remote in its own config keeps that remote, even if an
  // included file defines `origin`.
  const directAddress = formerRemote && direct.length < urls.length
    ? firstAddressOf(direct)
    : undefined;
  return {
    address: directAddress && directAddress.remote === formerRemote
      ? directAddress
      : firstAddressOf(urls),
    hasAnyRemote: urls.length > 0,
    isClone: source !== undefined,
    // A bundle is how a repository crosses an air gap, and is not there to pull from afterwards.
    remoteRemoved: urls.length === 0 && source !== undefined && !source.endsWith(".bundle"),
    // Without the reflog, a clone of a template would be taken for the template.
    commit: roots?.ok && !isShallow && (!reftable || reftableLog) && roots.text || undefined,
    hasFormerCommit: isOwnershipRefusal(formerCommitCheck) ? undefined : formerCommitCheck?.ok,
    git: answered
      ? "answered"
      : isOwnershipRefusal(roots)
      ? "refused"
      : isPast(deadline - 5)
      ? "slow"
      : "failed",
  };
}
