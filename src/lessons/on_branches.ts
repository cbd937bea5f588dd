/** Keeps lessons that were learnt only on unmerged branches from readers on other branches. */
import type { BranchStates } from "../handoff/branches/branch_states.ts";
import type { BranchState, BranchWork } from "../handoff/branches/branch_work.ts";
import type { Context } from "../home/context.ts";
import { oneLine } from "../text/sanitise.ts";
import { lessonsOf } from "./cached_lessons.ts";
import { fitToCheckout } from "./in_checkout.ts";
import type { Lesson } from "./lesson.ts";

/**
 * A lesson from this many unmerged branches hardly depends on any of them, so it is only labelled.
 */
const MIN_BRANCHES_TO_KEEP = 3;
const FIRST_BRANCHES_ASKED = 4;

/** A lesson, with what the reader must know about the branches that it comes from. */
export type LabelledLesson = Lesson & {
  /** Such as "only on branch spike". Absent if the lesson holds on the reader's branch. */
  branchLabel?: string;
  /** The lesson's branches, if all are known to be unmerged and the lesson is to be left out. */
  unmergedBranches?: string[];
};

/**
 * Whether a lesson from branches in these states needs no label. Two branches of unknown fate are
 * enough, because that is how squashed and deleted branches look.
 */
const holdsEverywhere = (states: BranchState[]): boolean =>
  states.includes("merged") || states.filter((state) => state === "unknown").length > 1;

/** Returns the states of up to `limit` branches of each lesson that still needs a label. */
async function statesOfDoubtful(
  lessons: Lesson[],
  branchStates: BranchStates,
  limit?: number,
): Promise<Map<Lesson, BranchState[]>> {
  const worksOf = ({ branches = [] }: Lesson): BranchWork[] =>
    branches.slice(0, limit).map(([branch, at]) => ({ branch, since: at, until: at }));
  const states = await branchStates.of(lessons.flatMap(worksOf));
  return new Map(
    lessons.map((lesson) => [lesson, states.splice(0, worksOf(lesson).length)] as const)
      .filter(([, states]) => !holdsEverywhere(states)),
  );
}

/** Labels the lessons that have no evidence from the reader's branch or from merged work. */
export async function labelLessons(
  lessons: Lesson[],
  branchStates: BranchStates,
): Promise<LabelledLesson[]> {
  const fromOtherBranches = lessons.filter(({ branches }) =>
    branches?.every(([branch]) => branch !== branchStates.currentBranch)
  );
  // A common command has passed on dozens of branches, and the latest few usually decide.
  const byLatest = await statesOfDoubtful(fromOtherBranches, branchStates, FIRST_BRANCHES_ASKED);
  const doubtful = await statesOfDoubtful([...byLatest.keys()], branchStates);
  return lessons.map((lesson) => {
    const states = doubtful.get(lesson);
    if (!states) return lesson;
    const names = lesson.branches?.map(([name]) => name) ?? [];
    const isFew = names.length < MIN_BRANCHES_TO_KEEP;
    const where = isFew
      ? `branch ${names.map((name) => oneLine(name, 120)).join(" and branch ")}`
      : `${names.length} other branches`;
    return {
      ...lesson,
      branchLabel: `only on ${where}`,
      unmergedBranches: isFew && !states.includes("unknown") ? names : undefined,
    };
  });
}

/**
 * Returns the wanted lessons that a reader is told.
 *
 * Leaving a lesson out is not enough, because the lesson may have displaced others. If a branch
 * moves from npm to pnpm, its sessions add `pnpm test` and retire `npm test`, which still works on
 * main. So the lessons are derived again without that branch.
 */
export async function lessonsToTell(
  context: Context,
  project: string,
  branchStates: BranchStates,
  isWanted: (lesson: Lesson) => boolean,
): Promise<LabelledLesson[]> {
  const label = async (lessons: Lesson[]): Promise<LabelledLesson[]> =>
    labelLessons(
      await fitToCheckout(context, branchStates.checkout, lessons.filter(isWanted)),
      branchStates,
    );
  const lessons = await label(await lessonsOf(context, project));
  const unmerged = lessons.flatMap(({ unmergedBranches = [] }) => unmergedBranches);
  if (unmerged.length === 0) return lessons;
  const { lessonsWithout } = await import("./refresh.ts");
  return (await label(lessonsWithout(context, project, new Set(unmerged))))
    .filter(({ unmergedBranches }) => !unmergedBranches);
}
