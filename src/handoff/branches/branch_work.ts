/** What git is asked about work that was done on a branch, and how the answer is worded. */
import type { BranchState } from "../../home/context.ts";
import { oneLine } from "../../text/sanitise.ts";
import type { MemoryRecord } from "../../vault/records/record.ts";
import { isOnBranch, type SavedOn } from "../../vault/records/saved_on.ts";

export type { BranchState };

/** The work on a branch at one time. A record knows the commit, and a session only the branch. */
export interface BranchWork extends Partial<SavedOn> {
  /** The record was saved, or the command was run, between these two times. */
  since: number;
  until: number;
}

export type RecordOnBranch = Pick<MemoryRecord, "savedOn" | "created" | "updated">;

export function branchWorkOf({ savedOn, created, updated }: RecordOnBranch): BranchWork {
  return { ...savedOn, since: Math.min(created, updated), until: updated };
}

/** Whether work counts in a checkout of `currentBranch` whatever git would say. */
export function countsWithoutAsking(
  work: Partial<SavedOn>,
  currentBranch?: string,
): boolean {
  return !isOnBranch(work) || (!!work.branch && work.branch === currentBranch);
}

/** The label of a superseded record that is shown because its successors are unmerged. */
export const SUPERSEDED_LABEL = "superseded only on an unmerged branch";

/** Returns a record's label, such as "saved on unmerged branch spike", if it needs one. */
export function branchLabel(savedOn: SavedOn | undefined, state: BranchState): string | undefined {
  if (!savedOn || state === "merged") return undefined;
  const place = savedOn.branch
    ? `${state === "unmerged" ? "unmerged " : ""}branch ${oneLine(savedOn.branch, 120)}`
    : `a detached HEAD at ${savedOn.commit.slice(0, 10)}`;
  return `saved on ${place}${savedOn.overwrote ? " over an earlier text that history has" : ""}`;
}
