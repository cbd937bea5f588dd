/** The result of the last run of `autoSync`, kept for its schedule, `status` and `doctor`. */
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import type { Environment } from "../system/environment.ts";
import { readState, removeFile } from "../system/files.ts";
import { writeIfChanged } from "./status_file.ts";

/** The last run of `autoSync`, by any process. */
export interface AutoSyncRun {
  at: number;
  /** How many runs in a row have reached no peer. */
  failures: number;
  problems: string[];
}

export function readAutoSync(env: Environment): AutoSyncRun | undefined {
  const run = readState<AutoSyncRun>(statePath(env, "autoSync"));
  return Number.isFinite(run?.at) && Array.isArray(run?.problems) ? run : undefined;
}

export function writeAutoSync(env: Environment, run: AutoSyncRun | undefined): void {
  const path = statePath(env, "autoSync");
  if (run) writeIfChanged(path, run);
  else removeFile(path);
}

export function autoSyncProblems({ env, config }: Context): string[] {
  const problems = config.autoSync ? readAutoSync(env)?.problems ?? [] : [];
  return problems.map((problem) => `autoSync: ${problem}`);
}
