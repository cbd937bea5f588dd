/** Finds, in the refs and the reflog, the commits that may hold a piece of work. */
import { CLOCK_DRIFT_MS, currentName, type ReflogEntry, tipOf } from "../git/history.ts";
import type { BranchWork } from "./branch_work.ts";
import type { Refs } from "./repository.ts";

export interface BranchTrail {
  work: BranchWork;
  /** The branch's name today, which differs after a rename. */
  name?: string;
  /** Whether the branch exists, locally or on a remote. */
  exists: boolean;
  /** The branch's local and remote tips. For a deleted branch, the last tip in the reflog. */
  tips: string[];
  /** The commits that hold the work, so that it is merged if the targets contain any of them. */
  holders: string[];
  /**
   * Set if the reflog shows that the branch was made here, and that nothing was committed on it.
   */
  isEmpty: boolean;
  /** The commits at which the branch was merged here, according to the reflog. */
  merges: string[];
  /** When another branch took the name. Merges of that name say nothing from then on. */
  reusedAt?: number;
}

/** Whether the entry made a commit. Rebasing a branch without commits only moves the branch. */
const makesCommit = ({ message, commit }: ReflogEntry): boolean =>
  /^(?:commit|cherry-pick|revert|am)\b/.test(message) ||
  (/^(?:rebase|pull).*(?:\(finish\)|finished): refs/.test(message) && !message.endsWith(commit));

/** Git's times have whole seconds. */
export const isNoEarlier = (gitTime: number, time: number): boolean => gitTime + 1000 > time;

/** Returns the first commit that the branch got after the work, given its reflog, newest first. */
function nextCommit(entries: ReflogEntry[], { commit, since }: BranchWork): string | undefined {
  const savedIndex = entries.findIndex((entry) => entry.commit === commit);
  return (savedIndex < 0 ? entries : entries.slice(0, savedIndex))
    .findLast((entry) => makesCommit(entry) && isNoEarlier(entry.at, since))?.commit;
}

/**
 * Returns the entry at which an unrelated branch took the name of the work's branch. A branch's own
 * reflog is deleted with the branch, so the only sign may be in HEAD's reflog: a checkout finds the
 * branch at another commit than HEAD left it at, and nothing says how the branch got there.
 */
function reuseOf(entries: ReflogEntry[], work: BranchWork): ReflogEntry | undefined {
  const ofHead = entries.filter(({ isOfHead }) => isOfHead);
  const movedTo = new Set(
    entries.flatMap(({ message, commit }) => /^(?:checkout|branch): /.test(message) ? [] : commit),
  );
  const savedIndex = work.subjectHash
    ? ofHead.findIndex(({ commit }) => commit === work.commit)
    : -1;
  // A command is dated before it ran, and it may itself have created the branch.
  const workEnd = work.until + (work.commit ? 0 : CLOCK_DRIFT_MS);
  const jump = ofHead.findLast(({ message, commit, at }, index) =>
    (index < savedIndex || at > workEnd) && message.startsWith("checkout: ") &&
    commit !== (ofHead[index + 1]?.commit ?? commit) && !movedTo.has(commit)
  );
  return jump ??
    entries.findLast(({ message, commit, at }) =>
      at > workEnd && message.startsWith("branch: Created ") && !movedTo.has(commit) &&
      !(work.subjectHash && commit === work.commit)
    );
}

/**
 * Follows the work's branch. The commit at which a record was saved holds the work only if it was
 * the branch's own: a new branch starts at a commit of main, and its work is in later commits.
 */
export function trailOf(refs: Refs, work: BranchWork): BranchTrail {
  const ownCommit = work.subjectHash && work.commit ? [work.commit] : [];
  if (!work.branch) {
    return { work, exists: false, tips: [], holders: ownCommit, isEmpty: false, merges: [] };
  }
  const name = currentName(refs, work.branch);
  const names = [...new Set([name, work.branch])];
  const allEntries = refs.reflog.filter(({ branch = "" }) => names.includes(branch));
  // Of a branch that was made elsewhere or by jj, the reflog does not show which commits are its
  // own.
  const isMadeHere = allEntries.length > 0 &&
    !allEntries.some(({ message }) =>
      message === "export from jj" ||
      (/^branch: Created from /.test(message) && message.endsWith(`/${name}`))
    );
  const reuse = isMadeHere ? reuseOf(allEntries, work) : undefined;
  const entries = reuse
    ? allEntries.slice(allEntries.indexOf(reuse) + 1).filter(({ isOfHead }) => isOfHead)
    : allEntries;
  const remoteTips = reuse ? [] : names.flatMap((name) => refs.remoteTips.get(name) ?? []);
  const localTip = reuse ? entries[0]?.commit : tipOf(refs, name);
  const tips = [...new Set([localTip ?? [], remoteTips].flat())];
  const ownTips = tips.filter((tip) =>
    isMadeHere
      ? entries.some((entry) => entry.commit === tip && makesCommit(entry))
      : tip !== work.commit
  );
  return {
    work,
    name,
    exists: !reuse && (refs.tips.has(name) || remoteTips.length > 0),
    reusedAt: reuse?.at,
    tips,
    holders: [...ownCommit, ...ownTips, nextCommit(entries, work) ?? []].flat(),
    isEmpty: isMadeHere && entries.length > 0 && ownCommit.length === 0 &&
      !entries.some(makesCommit),
    merges: refs.reflog.filter(({ message, at }) =>
      isNoEarlier(at, work.since) && at < (reuse?.at ?? Infinity) &&
      names.some((name) => message.replace("origin/", "").startsWith(`merge ${name}:`))
    ).map(({ commit }) => commit),
  };
}
