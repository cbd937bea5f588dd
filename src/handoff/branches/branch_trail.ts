/** Finds, in the refs and the reflog, the commits that may hold a piece of work. */
import { currentName, type ReflogEntry, tipOf } from "../git/history.ts";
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
  const entries = refs.reflog.filter(({ branch = "" }) => names.includes(branch));
  const remoteTips = names.flatMap((name) => refs.remoteTips.get(name) ?? []);
  const tips = [...new Set([tipOf(refs, name) ?? [], remoteTips].flat())];
  // Of a branch that was made elsewhere, the reflog does not show which commits are its own.
  const isMadeHere = entries.length > 0 &&
    !entries.some(({ message }) =>
      /^branch: Created from /.test(message) && message.endsWith(`/${name}`)
    );
  const ownTips = tips.filter((tip) =>
    isMadeHere
      ? entries.some((entry) => entry.commit === tip && makesCommit(entry))
      : tip !== work.commit
  );
  return {
    work,
    name,
    exists: refs.tips.has(name) || remoteTips.length > 0,
    tips,
    holders: [...ownCommit, ...ownTips, nextCommit(entries, work) ?? []].flat(),
    isEmpty: isMadeHere && ownCommit.length === 0 && !entries.some(makesCommit),
    merges: refs.reflog.filter(({ message, at }) =>
      isNoEarlier(at, work.since) &&
      names.some((name) => message.replace("origin/", "").startsWith(`merge ${name}:`))
    ).map(({ commit }) => commit),
  };
}
