/** Checks the connection to the server, hybrid mode's sync state, and automatic syncing. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { isCertificateFailure, TRUST_ADVICE } from "../sync/http/certificates.ts";
import { choiceProblems } from "../sync/http/hybrid_projects.ts";
import { pingServer } from "../sync/http/api_client.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { autoSyncProblems, readAutoSync } from "../sync/auto_sync_status.ts";
import { currentSyncStatuses, syncStatusLines } from "../sync/status.ts";
import { listShares } from "../sync/git/shares.ts";
import { describeError } from "../system/errors.ts";
import { age } from "../system/time.ts";
import { type Check, fail, ok, orOk, warn } from "./check.ts";

const SYNC = "carryover sync";
const CATCH_UP_TIME = 60_000;

async function server(context: Context): Promise<Check[]> {
  const { url } = context.config;
  if (!memoryOf(context).usesServer || !url) return [];
  return [
    await pingServer(withTimeLimit(context, 3000)).then(
      () => ok("server", `The server at ${url} answers`),
      (error) => {
        const why = describeError(error);
        const fix = isCertificateFailure(why) ? TRUST_ADVICE : "carryover config set url ADDRESS";
        return fail("server", why, fix);
      },
    ),
  ];
}

async function hybrid(context: Context): Promise<Check[]> {
  const memory = memoryOf(context);
  if (!memory.usesServer || !memory.keptHere) return [];
  const statuses = await currentSyncStatuses(context);
  const findings = [
    ...(await choiceProblems(context)).map((problem) =>
      warn("server.sync", problem, "carryover project list")
    ),
    ...statuses.flatMap((status) => {
      const { project } = status;
      const lines = syncStatusLines(status);
      const mend = (): Promise<unknown> => memory.syncWithServer(project, CATCH_UP_TIME);
      return lines.length > 0
        ? warn("server.sync", `${project.id}: ${lines.join(" ")}`, SYNC, mend)
        : [];
    }),
  ];
  if (statuses.length === 0) return findings;
  return orOk(findings, "server.sync", "The last sync left every project in step with the server");
}

async function automatic(context: Context): Promise<Check[]> {
  const { env, config } = context;
  if (!config.autoSync) return [];
  try {
    if (!memoryOf(context).usesServer && (await listShares(env)).length === 0) {
      const fix = `${SYNC} --project . --remote URL`;
      return [warn("sync.auto", "autoSync is on, and no remote is remembered", fix)];
    }
  } catch (error) {
    return [fail("sync.auto", describeError(error), SYNC)];
  }
  const last = readAutoSync(env);
  return orOk(
    autoSyncProblems(context).map((problem) => warn("sync.auto", problem, SYNC)),
    "sync.auto",
    last ? `autoSync last ran ${age(last.at, env.now())}` : "autoSync runs once a host is open",
  );
}

export async function checkSharing(context: Context): Promise<Check[]> {
  return [...await server(context), ...await hybrid(context), ...await automatic(context)];
}
