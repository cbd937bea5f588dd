/**
 * Hybrid mode: operations run on the local vault, and an outbox records which projects have writes
 * that the server lacks.
 */
import { type Context, withTimeLimit } from "../../home/context.ts";
import { listState, statePath } from "../../home/state.ts";
import type { Identity } from "../../projects/projects.ts";
import type { SyncReport } from "../../sync/report.ts";
import type { Environment } from "../../system/environment.ts";
import { codeOf, describeError } from "../../system/errors.ts";
import { isPast } from "../../system/deadline.ts";
import { readState, readText, removeFile, writeState } from "../../system/files.ts";
import { randomId } from "../../system/hash.ts";
import type { MemoryCall, Mode } from "./mode.ts";
import { sendsSessions, syncsWithServer } from "../../sync/http/server_scope.ts";

/** Writes the project's outbox marker. The random `write` makes each marker's text unique. */
function markUnsent(env: Environment, { id, name, remote, root }: Identity): void {
  writeState(statePath(env, "outbox", id), { id, name, remote, root, write: randomId() });
}

function listUnsentProjects(env: Environment): Identity[] {
  return listState(env, "outbox").flatMap(({ path }) => readState<Identity>(path) ?? []);
}

/**
 * Syncs the `first` projects, and then those with unsent writes. If the server refuses one project,
 * the others still sync. Returns the first error.
 */
export async function syncProjectsWithServer(
  context: Context,
  first: Identity[],
): Promise<{ reports: SyncReport[]; error?: unknown }> {
  const { env } = context;
  const { syncWithServer } = await import("../../sync/http/sync_with_server.ts");
  const projects = new Map(
    [...first, ...listUnsentProjects(env), ...first].map((project) => [project.id, project]),
  );
  const reports: SyncReport[] = [];
  let error: unknown;
  for (const project of projects.values()) {
    if (isPast(context.deadline)) break;
    const path = statePath(env, "outbox", project.id);
    const marker = readText(path);
    const result = await syncsWithServer(context, project)
      ? await syncWithServer(context, project)
      : undefined;
    // Keep a marker that has changed: another process wrote during the sync.
    if (result?.isSent !== false && marker && readText(path) === marker) removeFile(path);
    // Report a failed sync too, if it received records before it failed.
    if (result && (!result.error || result.report.incoming.length > 0)) reports.push(result.report);
    error ??= result?.error;
    if (result?.error && codeOf(result.error) === "REMOTE_UNREACHABLE") break;
  }
  return { reports, error };
}

/** Implements `Mode.sync`: returns an error message rather than throwing. */
async function syncOrDescribeError(
  context: Context,
  project?: Identity,
): Promise<string | undefined> {
  if (context.config.writesBlocked) return undefined;
  const { error } = await syncProjectsWithServer(context, project ? [project] : []).catch((
    error,
  ) => ({ error }));
  return error ? describeError(error) : undefined;
}

/** Runs the call locally, with the syncs before and after that it asks for. */
async function runInHybridMode<Output>(
  context: Context,
  { project, writes, syncBeforeMs, syncAfterMs, runLocally }: MemoryCall<Output>,
): Promise<Output> {
  const writesForServer = writes === "records" ||
    (writes === "sessions" && (context.config.syncSessions || sendsSessions(context, project.id)));
  const mayInvolveServer = writesForServer || syncBeforeMs || syncAfterMs;
  if (!mayInvolveServer || !await syncsWithServer(context, project)) return await runLocally();
  if (syncBeforeMs) await syncOrDescribeError(withTimeLimit(context, syncBeforeMs), project);
  // Mark the outbox before the write, in case this process is killed, and again after it, in case
  // another process has synced and removed the marker in between.
  if (writesForServer) markUnsent(context.env, project);
  const output = await runLocally();
  if (writesForServer) markUnsent(context.env, project);
  if (syncAfterMs) await syncOrDescribeError(withTimeLimit(context, syncAfterMs), project);
  return output;
}

export const hybridMode: Mode = {
  hasLocalVault: true,
  usesServer: true,
  call: runInHybridMode,
  sync: syncOrDescribeError,
  unsentProjects: listUnsentProjects,
};
