/**
 * Indexes the evidence of all sessions for the lookups that deriving lessons repeats many times.
 */
import type { Evidence, Use } from "./evidence.ts";
import { isHarmful } from "./harm.ts";

/** A session's name and its evidence. Lists of these pairs are sorted latest first. */
export type Shown = [name: string, evidence: Evidence];

export interface History {
  sessions: Shown[];
  /**
   * Returns the results of commands with this `base` in each session that ran one, latest first.
   */
  usesOf(base: string): Use[];
  isHarmful(command: string): boolean;
  /** The result of every `isHarmful` call so far, by command. */
  judged: Map<string, boolean>;
}

/**
 * Builds the history. `cachedVerdicts` are reused without checking, because `isHarmful` has to
 * parse the command.
 */
export function historyOf(sessions: Shown[], judgedBefore: Map<string, boolean>): History {
  const byBase = Map.groupBy(sessions.flatMap(([, { uses }]) => uses), ({ base }) => base);
  const judged = new Map<string, boolean>();
  return {
    sessions,
    judged,
    usesOf: (base) => byBase.get(base) ?? [],
    isHarmful(command): boolean {
      const verdict = judged.get(command) ?? judgedBefore.get(command) ?? isHarmful(command);
      judged.set(command, verdict);
      return verdict;
    },
  };
}
