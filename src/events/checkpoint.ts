/**
 * Checkpoints: after every `checkpointEvery` prompts without a saved record, the agent is reminded
 * to save what it has learnt.
 */
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import type { Project } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readState, writeState } from "../system/files.ts";

export interface CheckpointState {
  /** The number of prompts since the last checkpoint or saved record. */
  tally?: Tally;
  /** Whether the last `stop` hook forced the agent to take another turn. */
  blocked?: boolean;
}

interface Tally {
  /** When a record was last saved in the project. A newer save resets the counts. */
  since: number;
  /** Prompts counted by the prompt hook. */
  hooked: number;
  /** Prompts counted in the transcript. The larger of the two counts is used. */
  captured: number;
}

/** The part of `HookRun` that is needed to count prompts. */
interface Counting {
  context: Context;
  project: Project;
  state: CheckpointState;
}

export const CHECKPOINT_LINE =
  "carryover checkpoint: if this session has reached a decision or hit a trap that the next agent should know, save it with remember.";

const savedPath = (env: Environment, project: string): string =>
  statePath(env, "lastSave", project);

/**
 * Records that a record was saved, which resets the prompt count of every session in the project.
 */
export function noteSaved(env: Environment, project: string): void {
  attempt(() => writeState(savedPath(env, project), { at: env.now() }));
}

function currentTally(
  { context: { env }, state, project }: Counting,
): Tally {
  const saved = readState<{ at: number }>(savedPath(env, project.id))?.at ?? 0;
  if (state.tally?.since === saved) return state.tally;
  // Start at -1, because the prompt of the turn that saved the record may not have been captured
  // yet.
  return state.tally = { since: saved, hooked: 0, captured: state.tally ? -1 : 0 };
}

export function countPrompts(
  run: Counting,
  counter: "hooked" | "captured",
  prompts: number,
): void {
  if (prompts > 0 && run.context.config.checkpoint !== "off") {
    currentTally(run)[counter] += prompts;
  }
}

/** Returns whether a checkpoint is due, and if so resets the prompt count. */
export function takeCheckpoint(run: Counting): boolean {
  const tally = currentTally(run);
  if (Math.max(tally.hooked, tally.captured) < run.context.config.checkpointEvery) return false;
  tally.hooked = tally.captured = 0;
  return true;
}
