/** Works out which branches a lesson's evidence comes from, and removes a branch's evidence. */
import { countsWithoutAsking } from "../handoff/branches/branch_work.ts";
import type { NamedEvidence } from "./command_history.ts";
import type { BranchVisit, SessionEvidence } from "./evidence.ts";

/** Returns when the session first ran a command on each of these branches. */
export function visitsTo(
  branches: string[],
  { branchVisits, at }: SessionEvidence,
): BranchVisit[] {
  return branches.map((name) => branchVisits.find(([branch]) => branch === name) ?? [name, at]);
}

/**
 * Returns the branches, latest first, each with its earliest visit. Returns undefined if some
 * evidence is from the main branch or from no known branch, and so holds everywhere.
 */
export function lessonBranches(visits: BranchVisit[]): BranchVisit[] | undefined {
  if (visits.some(([branch]) => countsWithoutAsking({ branch }))) return undefined;
  return [...new Map(visits.toSorted(([, a], [, b]) => b - a))];
}

export function withoutBranches(sessions: NamedEvidence[], branches: Set<string>): NamedEvidence[] {
  return sessions.map(([name, evidence]) => [name, {
    ...evidence,
    uses: evidence.uses.filter((use) => !use.branches.every((branch) => branches.has(branch))),
    errors: evidence.errors.filter(({ branch }) => !branches.has(branch)),
  }]);
}
