/** Hybrid mode: the local vault does the work, and an outbox notes what the server still lacks. */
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
import { isServed, sendsSessions } from "../../sync/http/server_scope.ts";

function markUnsent(env: Environment, { id, name, remote, root }: Identity): void {
  writeState(statePath(env, "outbox", id), { id, name, remote, root, write: randomId() });
}

function unsent(env: Environment): Identity[] {
  return listState(env, "outbox").flatMap(({ path }) => readState<Identity>(path) ?? []);
}

/** Syncs these projects, and then those with unsent writes. A refused project does not stop the rest. */
export async function syncProjectsWithServer(
  context: Context,
  first: Identity[],
): Promise<{ reports: SyncReport[]; error?: unknown }> {
  const { env } = context;
  const { syncWithServer } = await import("../../sync/http/sync_with_server.ts");
  const projects = new Map([...first, ...unsent(env), ...first].map((one) => [one.id, one]));
  const reports: SyncReport[] = [];
  let error: unknown;
  for (const project of projects.values()) {
    if (isPast(context.deadline)) break;
    const path = statePath(env, "outbox", project.id);
    const mark = readText(path);
    const result = await isServed(context, project)
      ? await syncWithServer(context, project)
      : undefined;
    if (result?.isSent !== false && mark && readText(path) === mark) removeFile(path);
    // An interrupted sync may still have brought records.
    if (result && (!result.error || result.report.incoming.length > 0)) reports.push(result.report);
    error ??= result?.error;
    if (result?.error && codeOf(result.error) === "REMOTE_UNREACHABLE") break;
  }
  return { reports, error };
}

async function sync(context: Context, project?: Identity): Promise<string | undefined> {
  if (context.config.writesBlocked) return undefined;
  const { error } = await syncProjectsWithServer(context, project ? [project] : []).catch((
    error,
  ) => ({ error }));
  return error ? describeError(error) : undefined;
}

async function call<Output>(
  context: Context,
  { project, writes, syncBefore, syncAfter, runHere }: MemoryCall<Output>,
): Promise<Output> {
  const isShared = writes === "records" ||
    (writes === "sessions" && (context.config.syncSessions || sendsSessions(context, project.id)));
  const mayReach = isShared || syncBefore || syncAfter;
  if (!mayReach || !await isServed(context, project)) return await runHere();
  if (syncBefore) await sync(withTimeLimit(context, syncBefore), project);
  // Before, in case this process is killed; and after, in case another one has synced meanwhile.
  if (isShared) markUnsent(context.env, project);
  const output = await runHere();
  if (isShared) markUnsent(context.env, project);
  if (syncAfter) await sync(withTimeLimit(context, syncAfter), project);
  return output;
}

export const hybrid: Mode = { keptHere: true, usesServer: true, call, sync, unsent };
