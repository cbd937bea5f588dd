/**
 * Checkpoints: one line that reminds the agent to save what it has learnt. A checkpoint is due
 * after a commit, or else after `checkpointEvery` prompts without a saved record.
 */
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import type { Dialect, HookInput } from "../hosts/shared/hooks/dialect.ts";
import type { Project } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readState, writeState } from "../system/files.ts";
import { MINUTE } from "../system/time.ts";

export interface CheckpointState {
  /** The number of prompts since the last checkpoint or saved record. */
  tally?: PromptCounts;
  /** The time of a commit for which the agent has not had its checkpoint yet. */
  committed?: number;
  /** When the agent last had a checkpoint for a commit. */
  commitCheckpoint?: number;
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

/** The part of `HookRun` that checkpoints need. */
interface CheckpointRun {
  context: Context;
  project: Project;
  dialect: Dialect;
  input: HookInput;
  at: number;
  state: CheckpointState & { briefed?: number };
  replyReachesModel: boolean;
}

export const CHECKPOINT_LINE =
  "carryover checkpoint: if this session has reached a decision or hit a trap that the next agent should know, save it with remember.";
const COMMIT_LINE =
  "carryover checkpoint: if the work that you committed settled a decision or hit a trap that the next agent should know, save it with remember. Either way, carry on.";
/** The room that a reply needs for either line. */
export const MAX_CHECKPOINT_BYTES = 200;

/** Commits within this time of a commit's checkpoint belong to the same piece of work. */
const QUIET_AFTER_CHECKPOINT_MS = 30 * MINUTE;
/** A record that was saved this shortly before a commit is taken to cover the commit's work. */
const QUIET_AFTER_SAVE_MS = 10 * MINUTE;

const lastSavePath = (env: Environment, project: string): string =>
  statePath(env, "lastSave", project);

/** Records that a record was saved, which puts off the checkpoint of the project's sessions. */
export function recordLastSave(env: Environment, project: string): void {
  attempt(() => writeState(lastSavePath(env, project), { at: env.now() }));
}

function lastSaveTime({ context: { env }, project }: CheckpointRun): number {
  return readState<{ at: number }>(lastSavePath(env, project.id))?.at ?? 0;
}

function currentPromptCounts(run: CheckpointRun): PromptCounts {
  const { state } = run;
  const since = lastSaveTime(run);
  if (state.tally?.since === since) return state.tally;
  // Start at -1, because the prompt of the turn that saved the record may not have been captured
  // yet.
  return state.tally = { since, hooked: 0, captured: state.tally ? -1 : 0 };
}

export function countPrompts(
  run: CheckpointRun,
  counter: "hooked" | "captured",
  prompts: number,
): void {
  if (prompts > 0 && run.context.config.checkpoint !== "off") {
    currentPromptCounts(run)[counter] += prompts;
  }
}

/** Whether a commit that the agent made at this time would be worth a checkpoint. */
export function isCommitWorthCheckpoint(run: CheckpointRun, committed: number): boolean {
  const { context, input, state } = run;
  // A subagent has one task, and reports to an agent that has checkpoints of its own. Without a
  // session id there is no state, so every commit would count as the first.
  if (context.config.checkpoint === "off" || input.agent || input.background || !input.session) {
    return false;
  }
  if (committed < (state.commitCheckpoint ?? 0) + QUIET_AFTER_CHECKPOINT_MS) return false;
  const saved = lastSaveTime(run);
  // A record from before the session's brief says nothing of this session's work.
  return committed > saved + (saved < (state.briefed ?? 0) ? 0 : QUIET_AFTER_SAVE_MS);
}

/** Returns the line of a commit's checkpoint if one is due, and restarts the prompt count. */
function claimCommitLine(run: CheckpointRun): string | undefined {
  const { state } = run;
  const isDue = !!state.committed && isCommitWorthCheckpoint(run, state.committed);
  state.committed = undefined;
  if (!isDue) return undefined;
  state.commitCheckpoint = run.at;
  Object.assign(currentPromptCounts(run), { hooked: 0, captured: 0 });
  return COMMIT_LINE;
}

/** Returns the line of a checkpoint if enough prompts have passed, and restarts their count. */
function claimPromptCountLine(run: CheckpointRun): string | undefined {
  const tally = currentPromptCounts(run);
  if (Math.max(tally.hooked, tally.captured) < run.context.config.checkpointEvery) return undefined;
  tally.hooked = tally.captured = 0;
  return CHECKPOINT_LINE;
}

/** Returns whether a checkpoint is due, and if so counts the checkpoint as given. */
export function claimDueCheckpoint(run: CheckpointRun): boolean {
  return !!(claimCommitLine(run) ?? claimPromptCountLine(run));
}

/**
 * Returns the checkpoint's line for this hook's reply, if one is due. The count of prompts brings a
 * line only with a real prompt. Under `block`, a host that can force a turn gets no such line.
 */
export function claimNudge(run: CheckpointRun, hasRealPrompt = false): string | undefined {
  const { checkpoint } = run.context.config;
  const usesNudges = checkpoint === "nudge" ||
    (checkpoint === "block" && !run.dialect.canForceTurn);
  if (!usesNudges || !run.replyReachesModel) return undefined;
  return claimCommitLine(run) ?? (hasRealPrompt ? claimPromptCountLine(run) : undefined);
}
