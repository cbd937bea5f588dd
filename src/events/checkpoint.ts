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
  tally?: PromptCounts;
  /** Whether the last `stop` hook forced the agent to take another turn. */
  blocked?: boolean;
}

interface PromptCounts {
  /** When a record was last saved in the project. A newer save resets the counts. */
  since: number;
  /** Prompts counted by the prompt hook. */
  hooked: number;
  /** Prompts counted in the transcript. The larger of the two counts is used. */
  captured: number;
}

/** The part of `HookRun` that is needed to count prompts. */
interface CountingRun {
  context: Context;
  project: Project;
  state: CheckpointState;
}

export const CHECKPOINT_LINE =
  "carryover checkpoint: if this session has reached a decision or hit a trap that the next agent should know, save it with remember.";

const lastSavePath = (env: Environment, project: string): string =>
  statePath(env, "lastSave", project);

/**
 * Records that a record was saved, which resets the prompt count of every session in the project.
 */
export function recordLastSave(env: Environment, project: string): void {
  attempt(() => writeState(lastSavePath(env, project), { at: env.now() }));
}

function currentPromptCounts(
  { context: { env }, state, project }: CountingRun,
): PromptCounts {
  const lastSaveTime = readState<{ at: number }>(lastSavePath(env, project.id))?.at ?? 0;
  if (state.tally?.since === lastSaveTime) return state.tally;
  // Start at -1, because the prompt of the turn that saved the record may not have been captured
  // yet.
  return state.tally = { since: lastSaveTime, hooked: 0, captured: state.tally ? -1 : 0 };
}

export function countPrompts(
  run: CountingRun,
  counter: "hooked" | "captured",
  prompts: number,
): void {
  if (prompts > 0 && run.context.config.checkpoint !== "off") {
    currentPromptCounts(run)[counter] += prompts;
  }
}

/** Returns whether a checkpoint is due, and if so resets the prompt count. */
export function claimDueCheckpoint(run: CountingRun): boolean {
  const tally = currentPromptCounts(run);
  if (Math.max(tally.hooked, tally.captured) < run.context.config.checkpointEvery) return false;
  tally.hooked = tally.captured = 0;
  return true;
}
