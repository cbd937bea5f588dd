/**
 * Works out what happened to a session's branch: new commits, a merge, a rename, a revert or
 * deletion.
 */
import {
  CLOCK_DRIFT_MS,
  type Commit,
  currentName,
  type GitHistory,
  reachableFrom,
  tipOf,
} from "./history.ts";
import type { DatedSubject, WorkFate, WorkTrace } from "./report.ts";
import { firstWholeWords } from "../../system/text.ts";

const MAX_LISTED_COMMITS = 3;

const commitsIn = ({ commits }: GitHistory, ids: Set<string>): Commit[] =>
  [...commits.values()].filter(({ id }) => ids.has(id));

/**
 * Returns the branch that a merge commit's subject names, in the wording of git,
 * GitHub, GitLab or Bitbucket.
 */
export function mergedBranchOf({ parents, subject }: Commit): string | undefined {
  const [, fromGit, fromPullRequest, fromBitbucket] =
    /^Merge (?:remote-tracking )?branch '(?:origin\/)?([^']+)'(?! of )|^Merge pull request \S+ from [^/]+\/(\S+)|^Merged in (\S+)/
      .exec(subject) ?? [];
  return parents.length > 1 ? fromGit ?? fromPullRequest ?? fromBitbucket : undefined;
}

/** Returns the lines of a commit's message, as the subjects of the commits that it may replace. */
export function subjectsIn({ subject, body }: Commit): string[] {
  return [subject.replace(/ \([#!]\d+\)$/, ""), ...body.split("\n")]
    .map((line) => line.replace(/^[\s*-]+/, "").trim());
}

/**
 * Returns whether `commit` is a squashed or rebased version of `branchCommits` (newest first). It
 * is if its message repeats `subject`, or if it has the same tree or the same file contents.
 */
export function isSquashOrRebaseOf(
  commit: Commit,
  branchCommits: Commit[],
  subject: string | undefined,
): boolean {
  if (subject && subjectsIn(commit).includes(subject)) return true;
  const blobs = new Map(branchCommits.toReversed().flatMap(({ blobs }) => [...blobs]));
  return commit.tree === branchCommits[0]?.tree ||
    (blobs.size > 0 && [...blobs].every(([path, blob]) => commit.blobs.get(path) === blob));
}

/**
 * Returns the oldest commit in the target's first-parent history that contains `tip`. After a
 * fast-forward, that commit is `tip` itself.
 */
function firstCommitContaining(
  history: GitHistory,
  target: string,
  tip: string,
): Commit | undefined {
  const firstParents: Commit[] = [];
  for (let commit = history.commits.get(target); commit;) {
    firstParents.unshift(commit);
    commit = history.commits.get(commit.parents[0] ?? "");
  }
  const reached = new Set<string>();
  return firstParents.find((commit) => {
    const queue = new Set([commit.id]);
    for (const id of queue) {
      if (reached.has(id)) continue;
      reached.add(id);
      for (const parent of history.commits.get(id)?.parents ?? []) queue.add(parent);
    }
    return reached.has(tip);
  });
}

/**
 * Finds the commit and time at which `branch` was merged into `target` since the work began.
 *
 * The evidence is tried in order: a merge in the reflog, a merge commit that names the branch, the
 * branch's tip being contained in the target, and a squashed or rebased copy. Containment alone is
 * not enough: a branch that was created from main and has no commits yet is contained in main, but
 * was never merged.
 */
function findMerge(
  history: GitHistory,
  trace: WorkTrace,
  branch: string,
  target: string,
): { at: number; id: string } | undefined {
  const since = trace.began - CLOCK_DRIFT_MS;
  const { reflog, tips, base } = history;
  const [tip, targetTip] = [tipOf(history, branch), tips.get(target) ?? ""];
  const inTarget = reachableFrom(history, targetTip);
  const reflogEntry = reflog.find(({ branch: movedBranch, message, commit }) =>
    movedBranch === target && inTarget.has(commit) &&
    message.replace("origin/", "").startsWith(`merge ${branch}:`)
  );
  if (reflogEntry && reflogEntry.at >= since) return { at: reflogEntry.at, id: reflogEntry.commit };
  const candidates = commitsIn(history, inTarget).filter(({ at }) => at >= since);
  const namedMerge = candidates.find((commit) => mergedBranchOf(commit) === branch);
  if (namedMerge) return namedMerge;
  if (tip && inTarget.has(tip)) {
    const arrival = firstCommitContaining(history, targetTip, tip);
    const hasOwnCommit = trace.commits.includes(history.commits.get(tip)?.subject ?? "") ||
      reflog.some((reflogEntry) =>
        reflogEntry.branch === branch && reflogEntry.commit === tip &&
        /^(?:commit|rebase)/.test(reflogEntry.message)
      );
    const isMerge = arrival?.id !== tip && arrival?.parents[0] !== tip;
    return arrival && arrival.at >= since &&
        (isMerge || (hasOwnCommit && target.replace("origin/", "") === base))
      ? arrival
      : undefined;
  }
  const onBranch = reachableFrom(history, tip);
  const branchCommits = commitsIn(history, onBranch).filter(({ id }) => !inTarget.has(id));
  const subject = branchCommits.find(({ parents }) => parents.length < 2)?.subject ??
    trace.commits[0];
  // Subjects recur, so a commit that has none of the branch's known files is other work.
  const files = branchCommits.flatMap(({ blobs }) => [...blobs.keys()]);
  const sharesFiles = ({ blobs, parents }: Commit): boolean =>
    files.length === 0 || parents.length > 1 || files.some((path) => blobs.has(path));
  return candidates.findLast((commit) =>
    !onBranch.has(commit.id) && commit.at >= (branchCommits[0]?.at ?? 0) &&
    isSquashOrRebaseOf(commit, branchCommits, sharesFiles(commit) ? subject : undefined)
  );
}

/**
 * Finds a merge of `branch` into the current branch, or else into the local or remote base branch.
 */
function mergeOf(
  history: GitHistory,
  trace: WorkTrace,
  branch: string | undefined,
  current: string | undefined,
): { branch: string; into: string; at: number; id: string } | undefined {
  const { base } = history;
  if (!branch || !base || branch === base) return undefined;
  for (const into of [current, base, `origin/${base}`]) {
    const merge = into && into !== branch && findMerge(history, trace, branch, into);
    if (merge) return { branch, into, at: merge.at, id: merge.id };
  }
  return undefined;
}

/**
 * Finds the reverts of the work's commits, except reverts that were themselves reverted. The work's
 * commits are identified by `subjects` and `ids`.
 */
function findReverts(commits: Commit[], subjects: string[], ids: string[]): DatedSubject[] {
  const workCommitIds = new Set([
    ...ids,
    ...commits.filter(({ subject }) => subjects.includes(subject)).map(({ id }) => id),
  ]);
  const revertTargetOf = ({ body }: Commit): string =>
    /This reverts commit (\w+)/.exec(body)?.[1] ?? "";
  const revertedIds = new Set(commits.map(revertTargetOf));
  return commits.filter((commit) =>
    !revertedIds.has(commit.id) &&
    (workCommitIds.has(revertTargetOf(commit)) ||
      subjects.some((subject) => commit.subject === `Revert "${subject}"`))
  ).slice(0, MAX_LISTED_COMMITS).map(({ subject, at }) => ({
    subject: firstWholeWords(subject, 200),
    at,
  }));
}

/**
 * Returns what happened to the work's branch, and the commits since the work's last edit that
 * change the files that it left uncommitted.
 */
export function branchFate(
  history: GitHistory,
  trace: WorkTrace,
  current: string | undefined,
): { fate: WorkFate; commitsOfEdits: Commit[] } {
  const { tips, reflog } = history;
  const branch = trace.branch && currentName(history, trace.branch);
  const isCurrent = !branch || branch === current;
  const tip = isCurrent ? tips.get("HEAD") : tipOf(history, branch);
  const fate: WorkFate = { renamedTo: branch !== trace.branch ? branch : undefined };
  if (!isCurrent && !tips.has(branch)) {
    const existedLocally = reflog.some((reflogEntry) => reflogEntry.branch === branch);
    fate.gone = existedLocally ? "deleted" : tips.has(`origin/${branch}`) ? undefined : "absent";
  }
  const workCommitIds = reflog.filter((reflogEntry) =>
    reflogEntry.branch === branch && reflogEntry.at >= trace.began && reflogEntry.at <= trace.at &&
    /^commit/.test(reflogEntry.message)
  ).map(({ commit }) => commit);
  const merge = mergeOf(history, trace, branch, current);
  const earlierMerge = mergeOf(history, trace, trace.earlierBranch, current);
  if (merge) {
    fate.merged = { into: merge.into, at: merge.at };
    workCommitIds.push(merge.id);
  }
  if (earlierMerge) {
    fate.earlierMerged = {
      branch: earlierMerge.branch,
      into: earlierMerge.into,
      at: earlierMerge.at,
    };
  }
  const onBranch = commitsIn(history, reachableFrom(history, tip));
  const later = onBranch.filter(({ at, subject }) =>
    at > trace.at && !trace.commits.includes(subject)
  );
  if (later[0] && !fate.gone) {
    const first = later.slice(0, MAX_LISTED_COMMITS).map(({ subject }) =>
      firstWholeWords(subject, 200)
    );
    fate.later = { first, total: later.length, at: later[0].at };
  }
  const allCommits = [...history.commits.values()];
  const commitsOfEdits = allCommits.filter(({ at, blobs }) =>
    at + 1000 >= (trace.editedAt ?? Infinity) && trace.uncommitted.some((path) => blobs.has(path))
  );
  workCommitIds.push(...commitsOfEdits.slice(-1).map(({ id }) => id));
  const reachableIds = new Set(
    [tip, tips.get(fate.merged?.into ?? "HEAD")].flatMap((id) => [...reachableFrom(history, id)]),
  );
  const reverted = findReverts(commitsIn(history, reachableIds), trace.commits, workCommitIds);
  return {
    fate: { ...fate, reverted: reverted.length > 0 ? reverted : undefined },
    commitsOfEdits,
  };
}
