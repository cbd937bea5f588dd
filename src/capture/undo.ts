/** Finds the stored prompt to which the user has rewound the conversation. */
import type { Turn } from "../hosts/shared/transcripts/turns.ts";

/** A prompt that the user may later undo. */
export interface PromptMark {
  /** The id of the prompt's entry. */
  from: string;
  hash: string;
  /** The host's id for the prompt. */
  id?: string;
  /**
   * The host's id for the preceding turn. A new prompt with the same `after` replaces this prompt.
   */
  after?: string;
  /**
   * Set for a prompt that was not stored. It still counts when a host undoes a number of prompts.
   */
  withheld?: true;
}

/** How many prompts back an undo is tracked. The marks are stored in the cursor. */
const MAX_MARKS = 50;

export function addPromptMark(marks: PromptMark[], mark: PromptMark): void {
  if (!marks.some(({ from }) => from === mark.from)) marks.push(mark);
  if (marks.length > MAX_MARKS) marks.shift();
}

/**
 * Removes from `marks` the prompts that `turn` undoes, and returns the first of them that was
 * stored.
 */
export function removeUndonePrompts(marks: PromptMark[], turn: Turn): PromptMark | undefined {
  if (turn.type !== "undo" && turn.type !== "user") return undefined;
  const { to, prompts = 0 } = turn.type === "undo" ? turn : {} as Record<string, undefined>;
  const index = prompts > 0
    ? Math.max(0, marks.length - prompts)
    : marks.findIndex(({ id, after }) =>
      (to && id === to) || (turn.after && after === turn.after && id !== turn.id)
    );
  return index < 0 ? undefined : marks.splice(index).find(({ withheld }) => !withheld);
}
