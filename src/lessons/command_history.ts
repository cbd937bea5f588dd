/**
 * Indexes the evidence of all sessions for the lookups that deriving lessons repeats many times.
 */
import { isWorkingCheck } from "./allowed/checks.ts";
import type { CommandUse, SessionEvidence } from "./evidence.ts";

/** A session's name and its evidence. Lists of these pairs are sorted latest first. */
export type NamedEvidence = [name: string, evidence: SessionEvidence];

export interface CommandHistory {
  sessions: NamedEvidence[];
  /**
   * Returns the results of commands with this `base` in each session that ran one, latest first.
   */
  usesOf(base: string): CommandUse[];
  /** Returns whether a check may not be shown, because it may do more or less than check. */
  isHarmful(command: string): boolean;
  /** The result of every `isHarmful` call so far, by command. */
  harmVerdicts: Map<string, boolean>;
}

/**
 * Builds the history. `cachedVerdicts` are reused without checking, because `isHarmful` has to
 * parse the command.
 */
export function buildCommandHistory(
  sessions: NamedEvidence[],
  cachedVerdicts: Map<string, boolean>,
): CommandHistory {
  const byBase = Map.groupBy(sessions.flatMap(([, { uses }]) => uses), ({ base }) => base);
  const harmVerdicts = new Map<string, boolean>();
  return {
    sessions,
    harmVerdicts,
    usesOf: (base) => byBase.get(base) ?? [],
    isHarmful(command): boolean {
      const verdict = harmVerdicts.get(command) ?? cachedVerdicts.get(command) ??
        !isWorkingCheck(command);
      harmVerdicts.set(command, verdict);
      return verdict;
    },
  };
}
