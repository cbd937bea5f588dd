/** Checks the connection to the server, hybrid mode's sync state, and automatic syncing. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { hybridProjectsProblems } from "../sync/http/hybrid_projects.ts";
import { pingServer, remedyOf } from "../sync/http/api_client.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { autoSyncProblems, readAutoSync } from "../sync/auto_sync_status.ts";
import { currentSyncStatuses, syncStatusLines } from "../sync/status.ts";
import { describeRemote, remoteStatuses } from "../sync/remote_status.ts";
import { describeError } from "../system/errors.ts";
import { formatAge } from "../system/time.ts";
import { type Check, fail, findingsOrOk, ok, warn } from "./check.ts";

const SYNC_COMMAND = "carryover sync";
const SYNC_TIMEOUT_MS = 60_000;

async function checkServer(context: Context): Promise<Check[]> {
  const { url } = context.config;
  if (!memoryOf(context).usesServer || !url) return [];
  return [
    await pingServer(withTimeLimit(context, 3000)).then(
      () => ok("server", `The server at ${url} answers`),
      (error) => {
        const remedy = remedyOf(error);
        return fail("server", describeError(error).replace(`; ${remedy}`, ""), remedy);
      },
    ),
  ];
}

async function checkHybridSync(context: Context): Promise<Check[]> {
  const memory = memoryOf(context);
  if (!memory.usesServer || !memory.hasLocalVault) return [];
  const statuses = await currentSyncStatuses(context);
  const findings = [
    ...(await hybridProjectsProblems(context)).map((problem) =>
      warn("server.sync", problem, "carryover project list")
    ),
    ...statuses.flatMap((status) => {
      const { project } = status;
      const lines = syncStatusLines(status);
      const syncNow = (): Promise<unknown> => memory.syncWithServer(project, SYNC_TIMEOUT_MS);
      return lines.length > 0
        ? warn("server.sync", `${project.id}: ${lines.join(" ")}`, SYNC_COMMAND, syncNow)
        : [];
    }),
  ];
  if (statuses.length === 0) return findings;
  return findingsOrOk(
    findings,
    "server.sync",
    "The last sync left every project in step with the server",
  );
}

async function checkRemotes(context: Context): Promise<Check[]> {
  try {
    const remotes = await remoteStatuses(context);
    const checks = remotes.map((remote) =>
      ok("sync.remote", `${remote.project ?? "This machine"} syncs with ${describeRemote(remote)}`)
    );
    return [...checks, ...checkAutoSync(context, remotes.length > 0)];
  } catch (error) {
    return [
      fail(
        context.config.autoSync ? "sync.auto" : "sync.remote",
        describeError(error),
        SYNC_COMMAND,
      ),
    ];
  }
}

function checkAutoSync(context: Context, hasRemote: boolean): Check[] {
  const { env, config } = context;
  if (!config.autoSync) return [];
  if (!memoryOf(context).usesServer && !hasRemote) {
    const fix = `${SYNC_COMMAND} --project . --remote URL`;
    return [warn("sync.auto", "autoSync is on, and no remote is remembered", fix)];
  }
  const lastRun = readAutoSync(env);
  return findingsOrOk(
    autoSyncProblems(context).map((problem) => warn("sync.auto", problem, SYNC_COMMAND)),
    "sync.auto",
    lastRun
      ? `autoSync last ran ${formatAge(lastRun.at, env.now())}`
      : "autoSync runs once a host is open",
  );
}

export async function checkSharing(context: Context): Promise<Check[]> {
  return [
    ...await checkServer(context),
    ...await checkHybridSync(context),
    ...await checkRemotes(context),
  ];
}
