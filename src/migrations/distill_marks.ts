/**
 * Earlier releases' `distill --done` retired whole sessions. For each session they stored the file's
 * size and the time of the last entry. What those marks cover stays retired, except for the kinds of
 * candidate that those releases never showed.
 */
import { statePath } from "../home/state.ts";
import type { Environment } from "../system/environment.ts";
import { readState } from "../system/files.ts";

/** Returns a test of whether a mark covers the entry of a session that has this time. */
export function earlierDistillTest(
  env: Environment,
  project: string,
): (entry: { session: string; at: number }) => boolean {
  const path = statePath(env, "oldDistillMarks", project);
  const marks = readState<Record<string, [size: number, at: number]>>(path) ?? {};
  return ({ session, at }) => at <= (marks[session]?.[1] ?? -1);
}
