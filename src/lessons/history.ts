/** The sessions' evidence, arranged for the questions that lessons ask of it again and again. */
import type { Evidence, Use } from "./evidence.ts";
import { isHarmful } from "./harm.ts";

/** A session's name and what it showed. Lists of these are latest first. */
export type Shown = [name: string, evidence: Evidence];

export interface History {
  sessions: Shown[];
  /** How one way of running a command fared in each session that tried it. */
  usesOf(base: string): Use[];
  isHarmful(command: string): boolean;
  /** Every command that `isHarmful` was asked about. */
  judged: Map<string, boolean>;
}

/** Judging a command means parsing it, so `judgedBefore` is taken at its word. */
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
