/** The result of each project's last sync with the server, kept for `status` and `doctor`. */
import type { Context } from "../home/context.ts";
import { listState, statePath } from "../home/state.ts";
import type { Identity } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { readState } from "../system/files.ts";
import { count } from "../system/text.ts";
import { isProtocolMismatch } from "./http/protocol.ts";
import { syncsWithServer } from "./http/server_scope.ts";
import { writeIfChanged } from "./status_file.ts";

/** How far one project was from the server after its last sync. */
export interface SyncStatus {
  project: Identity;
  /** The records, sessions and logs still to be received. Unknown until the server has answered. */
  behind?: number;
  /** The records, sessions and logs still to be sent. */
  ahead?: number;
  /** Why the last sync ended early. */
  problem?: string;
  /** A line for each file that cannot be synced. */
  stuck: string[];
  /** See `migrations/shared_personal_records.ts`. */
  keepsPersonal?: boolean;
}

export function readSyncStatus(env: Environment, project: string): SyncStatus | undefined {
  const status = readState<SyncStatus>(statePath(env, "syncStatus", project));
  return status?.project && Array.isArray(status.stuck) ? status : undefined;
}

export function listSyncStatuses(env: Environment): SyncStatus[] {
  return listState(env, "syncStatus")
    .flatMap(({ parts: [id = ""] }) => readSyncStatus(env, id) ?? []);
}

export function writeSyncStatus(env: Environment, status: SyncStatus): void {
  writeIfChanged(statePath(env, "syncStatus", status.project.id), status);
}

/** A line for each problem. A project that is in sync has none. */
export function syncStatusLines({ behind, ahead, problem, stuck }: SyncStatus): string[] {
  return [
    ...behind
      ? [`Behind the server by ${count(behind, "file")}; carryover sync fetches them.`]
      : [],
    ...ahead ? [`The server lacks ${count(ahead, "file")} from here.`] : [],
    ...problem ? [`The last sync with the server failed: ${problem}`] : [],
    ...stuck,
  ];
}

/** The last sync's error, if retrying cannot fix it: the protocol versions differ. */
export function permanentSyncProblem({ env, config }: Context, project: string): string[] {
  const problem = config.mode === "hybrid" && readSyncStatus(env, project)?.problem;
  return problem && isProtocolMismatch(problem) ? [problem] : [];
}

/**
 * The statuses of the projects that still sync with the server. Outside hybrid mode there are none.
 */
export async function currentSyncStatuses(
  context: Context,
  project?: string,
): Promise<SyncStatus[]> {
  if (context.config.mode !== "hybrid") return [];
  const { env } = context;
  const current: SyncStatus[] = [];
  for (const status of project ? [readSyncStatus(env, project)] : listSyncStatuses(env)) {
    if (status && await syncsWithServer(context, status.project)) current.push(status);
  }
  return current;
}
