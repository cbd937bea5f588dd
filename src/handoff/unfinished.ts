/** What a piece of work has left open, by its sessions and by git. */
import { CLOCK_SLACK } from "../vault/sessions/recent.ts";
import { type OpenFailure, openTodos } from "./digest/digest.ts";
import type { Fate } from "./git/report.ts";
import type { Work } from "./work.ts";

export type LooseEnd = "interrupted" | "uncommitted changes" | "open steps" | "a failing check";

/** Git dates a commit in whole seconds. */
const SECOND = 1000;

export const isInterrupted = ({ turn }: Work): boolean => turn !== "ended";

/** Nothing says that the open turn has stopped, and it was heard from a moment ago. */
export function mayBeRunning({ turn, at }: Work, now: number): boolean {
  return turn === "open" && now - at < CLOCK_SLACK;
}

/** A failure from before a merge is not open. */
export function openFailure({ failures }: Work, fate: Fate = {}): OpenFailure | undefined {
  const merged = fate.merged ?? fate.earlierMerged;
  return failures.findLast(({ at }) => !merged || at > merged.at + SECOND);
}

export function hasLeftChanges({ uncommitted }: Work, fate: Fate = {}): boolean {
  return fate.edits ? fate.edits === "uncommitted" : uncommitted.length > 0;
}

/** Empty when nothing is known to be open. That does not mean that all which was asked is done. */
export function looseEnds(work: Work, fate: Fate = {}): LooseEnd[] {
  const lastWork = Math.max(work.editedAt ?? 0, work.requests.at(-1)?.at ?? 0);
  const isMerged = !!fate.merged && fate.merged.at + SECOND >= lastWork;
  if ((isMerged || fate.gone === "deleted") && fate.edits !== "uncommitted") return [];
  const steps = openTodos(work).length + work.next.length + work.questions.length;
  const ends: (LooseEnd | false)[] = [
    isInterrupted(work) && "interrupted",
    hasLeftChanges(work, fate) && "uncommitted changes",
    steps > 0 && !work.committedSinceSteps && !(work.inheritsSteps && fate.earlierMerged) &&
    "open steps",
    !!openFailure(work, fate)?.check && fate.edits !== "committed" && "a failing check",
  ];
  return ends.filter((end) => end !== false);
}

/** A session that asked something, got its answer, and changed nothing. */
export function isSideQuestion(session: Work): boolean {
  const { tasks, files, outside, commits, todos, next, plan, continues } = session;
  return !isInterrupted(session) && !plan &&
    [files, outside, commits, todos, next].flat().length === 0 &&
    (!continues || continues === "silently") &&
    tasks.every(({ isSlight }) => isSlight);
}
