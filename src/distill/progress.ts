/**
 * Tracks which candidates the last `distill` showed, and which `distill --done` has retired. The
 * state holds ids of entries and none of their text. On a server, each person has their own.
 */
import { type Context, withNamedLock } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { saveDistillTime } from "../lessons/user_choices.ts";
import { earlierDistillTest } from "../migrations/distill_marks.ts";
import { readState, writeState } from "../system/files.ts";
import { sha256Hex } from "../system/hash.ts";
import { asTexts } from "../system/json.ts";
import type { Occurrence } from "./history.ts";

/** What a run of `distill` printed. */
export interface Run {
  /** The keys of the candidates that were shown. */
  keys: string[];
  shown: number;
  leftOut: number;
}

interface StoredProgress {
  retired?: string[];
  lastRun?: Run;
}

export interface Progress {
  retired: Set<string>;
  /** Whether an earlier release's `distill --done` covered the occurrence. */
  wasReadEarlier(occurrence: Occurrence): boolean;
}

export interface Retirement {
  /** The number of candidates that were retired, and of the sessions that they came from. */
  retired: number;
  sessions: number;
  /** How many candidates did not fit in the last run. */
  remaining: number;
}

export const countSessionsOfKeys = (keys: string[]): number =>
  new Set(keys.map((key) => key.replace(/:.*/s, ""))).size;

function progressPath({ env, visitor }: Context, project: string): string {
  const person = visitor?.person ? sha256Hex(visitor.person.toLowerCase(), 16) : "own";
  return statePath(env, "distillProgress", project, person);
}

function changeProgress<Result>(
  context: Context,
  project: string,
  change: (progress: StoredProgress) => Result,
): Promise<Result> {
  return withNamedLock(context, `${project}.distill`, () => {
    const path = progressPath(context, project);
    const progress = readState<StoredProgress>(path) ?? {};
    const result = change(progress);
    writeState(path, progress);
    return result;
  });
}

export function readProgress(context: Context, project: string): Progress {
  return {
    retired: new Set(asTexts(readState<StoredProgress>(progressPath(context, project))?.retired)),
    wasReadEarlier: earlierDistillTest(context.env, project),
  };
}

/** Saves a run for the next `distill --done`, in place of any run before. */
export async function saveRun(context: Context, project: string, run: Run): Promise<void> {
  const isFirstAndEmpty = run.shown === 0 && !readState(progressPath(context, project));
  if (context.visitor?.readOnly || isFirstAndEmpty) return;
  // `distill` only reads, and so works in a read-only home. A run that is not saved is offered again.
  await changeProgress(context, project, (progress) => progress.lastRun = run).catch(() => {});
}

/** Retires the candidates that the last run showed, and postpones the brief's reminder. */
export async function retireShown(context: Context, project: string): Promise<Retirement> {
  const retirement = await changeProgress(context, project, (progress) => {
    const { shown = 0, leftOut = 0 } = progress.lastRun ?? {};
    const keys = asTexts(progress.lastRun?.keys);
    progress.retired = [...new Set([...asTexts(progress.retired), ...keys])];
    progress.lastRun = { keys: [], shown: 0, leftOut };
    return { retired: shown, sessions: countSessionsOfKeys(keys), remaining: leftOut };
  });
  await saveDistillTime(context, project, "distilled");
  return retirement;
}
