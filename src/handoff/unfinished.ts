/** Works out what a piece of work has left unfinished, from its sessions and from git. */
import { CLOCK_SLACK_MS } from "../vault/sessions/recent.ts";
import { type OpenFailure, openTodos } from "./digest/digest.ts";
import type { WorkFate } from "./git/report.ts";
import { type Work, workedAt } from "./work.ts";

export type LooseEnd =
  | "interrupted"
  | "uncommitted changes"
  | "open steps"
  | "a failing check"
  | "a note";

/** Git rounds commit times down to whole seconds. */
const COMMIT_TIME_PRECISION_MS = 1000;

export const isInterrupted = ({ turn }: Work): boolean => turn !== "ended";

/** Returns whether the last turn is still open and was active very recently. */
export function mayBeRunning(work: Work, now: number): boolean {
  return work.turn === "open" && now - workedAt(work) < CLOCK_SLACK_MS;
}

/**
 * Returns the latest unresolved failure. Failures from before the branch was merged are ignored.
 */
export function openFailure({ failures }: Work, fate: WorkFate = {}): OpenFailure | undefined {
  const merged = fate.merged ?? fate.earlierMerged;
  return failures.findLast(({ at }) => !merged || at > merged.at + COMMIT_TIME_PRECISION_MS);
}

/** Returns whether the work has uncommitted edits, according to git or else to the sessions. */
export function hasUncommittedChanges({ uncommitted }: Work, fate: WorkFate = {}): boolean {
  return fate.edits ? fate.edits === "uncommitted" : uncommitted.length > 0;
}

/** Returns the loose end that a note leaves, if nothing was done or merged after the note. */
function looseEndOfNote(work: Work, { merged }: WorkFate = {}): LooseEnd[] {
  if (
    work.atBeforeNotes === undefined || (merged && merged.at + COMMIT_TIME_PRECISION_MS >= work.at)
  ) return [];
  if ((work.next.length > 0 && !work.inheritsSteps) || work.questions.length > 0) {
    return ["open steps"];
  }
  return work.failed.length > 0 ? ["a note"] : [];
}

/**
 * Lists the known signs that the work is unfinished. An empty list does not prove that every
 * request was done.
 */
export function looseEnds(work: Work, fate: WorkFate = {}): LooseEnd[] {
  const lastActiveAt = Math.max(work.editedAt ?? 0, work.requests.at(-1)?.at ?? 0);
  const isMerged = !!fate.merged && fate.merged.at + COMMIT_TIME_PRECISION_MS >= lastActiveAt;
  if ((isMerged || fate.gone === "deleted") && fate.edits !== "uncommitted") {
    return looseEndOfNote(work, fate);
  }
  const steps = openTodos(work).length + work.next.length + work.questions.length;
  const ends: (LooseEnd | false)[] = [
    isInterrupted(work) && "interrupted",
    hasUncommittedChanges(work, fate) && "uncommitted changes",
    steps > 0 && !work.committedSinceSteps && !(work.inheritsSteps && fate.earlierMerged) &&
    "open steps",
    !!openFailure(work, fate)?.check && fate.edits !== "committed" && "a failing check",
  ];
  const known = ends.filter((end) => end !== false);
  return known.length > 0 ? known : looseEndOfNote(work, fate);
}

/** Returns whether a session only asked something, got its answer, and changed nothing. */
export function isSideQuestion(session: Work): boolean {
  const { tasks, files, outsideFiles, commits, todos, next, plan, continues } = session;
  return !isInterrupted(session) && !plan && looseEndOfNote(session).length === 0 &&
    [files, outsideFiles, commits, todos, next].flat().length === 0 &&
    (!continues || continues === "silently") &&
    tasks.every(({ isTentative }) => isTentative);
}
