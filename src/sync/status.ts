/** How syncs that nobody watched have gone: hybrid mode's, and those of `autoSync`. */
import type { Context } from "../home/context.ts";
import { listState, statePath } from "../home/state.ts";
import type { Identity } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readState, readText, removeFile, writeAtomic } from "../system/files.ts";
import { count } from "../system/text.ts";
import { isProtocolMismatch } from "./http/protocol.ts";
import { isServed } from "./http/server_scope.ts";

/** Where one project stands with the server, as of the last trade. */
export interface Standing {
  project: Identity;
  /** The records, sessions and logs still to arrive. Unknown until the server has answered. */
  behind?: number;
  /** Those still to be sent. */
  ahead?: number;
  /** Why the last trade ended early. */
  problem?: string;
  /** A line for each thing that cannot travel. */
  stuck: string[];
  /** Absent where the last trade was an earlier release's, which sent personal records too. */
  keepsPersonal?: boolean;
}

function writeIfChanged(path: string, value: object): void {
  const text = JSON.stringify(value);
  attempt(() => readText(path) !== text && writeAtomic(path, text));
}

export function readStanding(env: Environment, project: string): Standing | undefined {
  const standing = readState<Standing>(statePath(env, "standing", project));
  return standing?.project && Array.isArray(standing.stuck) ? standing : undefined;
}

export function listStandings(env: Environment): Standing[] {
  return listState(env, "standing").flatMap(({ parts: [id = ""] }) => readStanding(env, id) ?? []);
}

export function writeStanding(env: Environment, standing: Standing): void {
  writeIfChanged(statePath(env, "standing", standing.project.id), standing);
}

/** What is amiss, or nothing if the project is in step. */
export function standingLines({ behind, ahead, problem, stuck }: Standing): string[] {
  return [
    ...behind
      ? [`Behind the server by ${count(behind, "file")}; carryover sync fetches them.`]
      : [],
    ...ahead ? [`The server lacks ${count(ahead, "file")} from here.`] : [],
    ...problem ? [`The last trade with the server failed: ${problem}`] : [],
    ...stuck,
  ];
}

/** Why nothing reaches the server, where waiting will not mend that. */
export function lastingProblem({ env, config }: Context, project: string): string[] {
  const problem = config.mode === "hybrid" && readStanding(env, project)?.problem;
  return problem && isProtocolMismatch(problem) ? [problem] : [];
}

/** The standings that still count: none outside hybrid mode, and none of a project that has left it. */
export async function currentStandings(context: Context, project?: string): Promise<Standing[]> {
  if (context.config.mode !== "hybrid") return [];
  const { env } = context;
  const current: Standing[] = [];
  for (const standing of project ? [readStanding(env, project)] : listStandings(env)) {
    if (standing && await isServed(context, standing.project)) current.push(standing);
  }
  return current;
}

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
