/** Finding the stored prompt that a host's rewind goes back to. */
import type { Turn } from "../hosts/shared/transcripts/turns.ts";

/** A prompt that could be taken back: its entry's id and hash, and the host's ids for it. */
export interface PromptMark {
  from: string;
  hash: string;
  id?: string;
  after?: string;
  /** Set for a prompt that was not stored. A host that goes back by a count still counts it. */
  withheld?: true;
}

/** How many prompts back a rewind is followed. The marks are kept with the cursor. */
const MOST_MARKS = 50;

export function noteMark(marks: PromptMark[], mark: PromptMark): void {
  if (!marks.some(({ from }) => from === mark.from)) marks.push(mark);
  if (marks.length > MOST_MARKS) marks.shift();
}

/** Takes the prompts that a turn undoes off the list, and gives the first that was stored. */
export function takeUndone(marks: PromptMark[], turn: Turn): PromptMark | undefined {
  if (turn.type !== "undo" && turn.type !== "user") return undefined;
  const { to, prompts = 0 } = turn.type === "undo" ? turn : {} as Record<string, undefined>;
  const index = prompts > 0
    ? Math.max(0, marks.length - prompts)
    : marks.findIndex(({ id, after }) =>
      (to && id === to) || (turn.after && after === turn.after && id !== turn.id)
    );
  return index < 0 ? undefined : marks.splice(index).find(({ withheld }) => !withheld);
}
