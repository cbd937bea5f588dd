/**
 * Works out what happened to a session's branch: new commits, a merge, a rename, a revert or
 * deletion.
 */
import {
  CLOCK_DRIFT,
  type Commit,
  currentName,
  type History,
  reachableFrom,
  tipOf,
} from "./history.ts";
import type { Dated, Fate, Trace } from "./report.ts";

const NAMED = 3;

const commitsIn = ({ commits }: History, ids: Set<string>): Commit[] =>
  [...commits.values()].filter(({ id }) => ids.has(id));

/**
 * Returns whether a commit is a merge whose subject names the branch, in the wording of git,
 * GitHub, GitLab or Bitbucket.
 */
function mergesBranch({ parents, subject }: Commit, branch: string): boolean {
  const [, quoted, pulled, bare] =
    /^Merge (?:remote-tracking )?branch '(?:origin\/)?([^']+)'(?! of )|^Merge pull request \S+ from [^/]+\/(\S+)|^Merged in (\S+)/
      .exec(subject) ?? [];
  return parents.length > 1 && (quoted ?? pulled ?? bare) === branch;
}

/**
 * Returns whether `commit` is a squashed or rebased version of `branchCommits` (newest first). It
 * is if its message repeats `subject`, or if it has the same tree or the same file contents.
 */
function copiesBranch(commit: Commit, own: Commit[], subject: string | undefined): boolean {
  const lines = [commit.subject.replace(/ \([#!]\d+\)$/, ""), ...commit.body.split("\n")];
  if (subject && lines.some((line) => line.replace(/^[\s*-]+/, "").trim() === subject)) return true;
  const blobs = new Map(own.toReversed().flatMap(({ blobs }) => [...blobs]));
  return commit.tree === own[0]?.tree ||
    (blobs.size > 0 && [...blobs].every(([path, blob]) => commit.blobs.get(path) === blob));
}

/**
 * Returns the oldest commit in the target's first-parent history that contains `tip`. After a
 * fast-forward, that commit is `tip` itself.
 */
function arrivalOf(history: History, target: string, tip: string): Commit | undefined {
  const line: Commit[] = [];
  for (let commit = history.commits.get(target); commit;) {
    line.unshift(commit);
    commit = history.commits.get(commit.parents[0] ?? "");
  }
  const reached = new Set<string>();
  return line.find((commit) => {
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
  history: History,
  trace: Trace,
  branch: string,
  target: string,
): { at: number; id: string } | undefined {
  const since = trace.began - CLOCK_DRIFT;
  const { moves, tips, base } = history;
  const [tip, targetTip] = [tipOf(history, branch), tips.get(target) ?? ""];
  const inTarget = reachableFrom(history, targetTip);
  const move = moves.find(({ branch: on, message, commit }) =>
    on === target && inTarget.has(commit) &&
    message.replace("origin/", "").startsWith(`merge ${branch}:`)
  );
  if (move && move.at >= since) return { at: move.at, id: move.commit };
  const candidates = commitsIn(history, inTarget).filter(({ at }) => at >= since);
  const named = candidates.find((commit) => mergesBranch(commit, branch));
  if (named) return named;
  if (tip && inTarget.has(tip)) {
    const arrival = arrivalOf(history, targetTip, tip);
    const isOwn = trace.commits.includes(history.commits.get(tip)?.subject ?? "") ||
      moves.some((move) =>
        move.branch === branch && move.commit === tip && /^(?:commit|rebase)/.test(move.message)
      );
    const isMerge = arrival?.id !== tip && arrival?.parents[0] !== tip;
    return arrival && arrival.at >= since &&
        (isMerge || (isOwn && target.replace("origin/", "") === base))
      ? arrival
      : undefined;
  }
  const onBranch = reachableFrom(history, tip);
  const own = commitsIn(history, onBranch).filter(({ id }) => !inTarget.has(id));
  const subject = own.find(({ parents }) => parents.length < 2)?.subject ?? trace.commits[0];
  return candidates.findLast((commit) =>
    !onBranch.has(commit.id) && commit.at >= (own[0]?.at ?? 0) && copiesBranch(commit, own, subject)
  );
}

/**
 * Finds a merge of `branch` into the current branch, or else into the local or remote base branch.
 */
function mergeOf(
  history: History,
  trace: Trace,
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
function findReverts(commits: Commit[], subjects: string[], ids: string[]): Dated[] {
  const own = new Set([
    ...ids,
    ...commits.filter(({ subject }) => subjects.includes(subject)).map(({ id }) => id),
  ]);
  const revertedBy = ({ body }: Commit): string =>
    /This reverts commit (\w+)/.exec(body)?.[1] ?? "";
  const undone = new Set(commits.map(revertedBy));
  return commits.filter((commit) =>
    !undone.has(commit.id) &&
    (own.has(revertedBy(commit)) ||
      subjects.some((subject) => commit.subject === `Revert "${subject}"`))
  ).slice(0, NAMED).map(({ subject, at }) => ({ subject: subject.slice(0, 200), at }));
}

/**
 * Returns what happened to the work's branch, and the commits since the work's last edit that
 * change the files that it left uncommitted.
 */
export function branchFate(
  history: History,
  trace: Trace,
  current: string | undefined,
): { fate: Fate; commitsOfEdits: Commit[] } {
  const { tips, moves } = history;
  const branch = trace.branch && currentName(history, trace.branch);
  const isCurrent = !branch || branch === current;
  const tip = isCurrent ? tips.get("HEAD") : tipOf(history, branch);
  const fate: Fate = { renamedTo: branch !== trace.branch ? branch : undefined };
  if (!isCurrent && !tips.has(branch)) {
    const wasHere = moves.some((move) => move.branch === branch);
    fate.gone = wasHere ? "deleted" : tips.has(`origin/${branch}`) ? undefined : "absent";
  }
  const ownIds = moves.filter((move) =>
    move.branch === branch && move.at >= trace.began && move.at <= trace.at &&
    /^commit/.test(move.message)
  ).map(({ commit }) => commit);
  const merge = mergeOf(history, trace, branch, current);
  const earlier = mergeOf(history, trace, trace.earlierBranch, current);
  if (merge) {
    fate.merged = { into: merge.into, at: merge.at };
    ownIds.push(merge.id);
  }
  if (earlier) fate.earlierMerged = { branch: earlier.branch, into: earlier.into, at: earlier.at };
  const onBranch = commitsIn(history, reachableFrom(history, tip));
  const later = onBranch.filter(({ at, subject }) =>
    at > trace.at && !trace.commits.includes(subject)
  );
  if (later[0] && !fate.gone) {
    const first = later.slice(0, NAMED).map(({ subject }) => subject.slice(0, 200));
    fate.later = { first, total: later.length, at: later[0].at };
  }
  const all = [...history.commits.values()];
  const commitsOfEdits = all.filter(({ at, blobs }) =>
    at + 1000 >= (trace.editedAt ?? Infinity) && trace.uncommitted.some((path) => blobs.has(path))
  );
  ownIds.push(...commitsOfEdits.slice(-1).map(({ id }) => id));
  const inSight = new Set(
    [tip, tips.get(fate.merged?.into ?? "HEAD")].flatMap((id) => [...reachableFrom(history, id)]),
  );
  const reverted = findReverts(commitsIn(history, inSight), trace.commits, ownIds);
  return {
    fate: { ...fate, reverted: reverted.length > 0 ? reverted : undefined },
    commitsOfEdits,
  };
}
