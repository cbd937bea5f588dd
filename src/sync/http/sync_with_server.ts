/**
 * Syncing one project of this machine's vault with the configured server, and saving the result.
 */
import { type Context, withNamedLock } from "../../home/context.ts";
import { prepareVault } from "../../home/format.ts";
import { hasSentPersonalRecords } from "../../migrations/shared_personal_records.ts";
import { readAgreement, removeAgreement } from "../../migrations/sync_agreement.ts";
import { authorOf } from "../../projects/author.ts";
import { type Identity, type Project, storeProject } from "../../projects/projects.ts";
import { isPast } from "../../system/deadline.ts";
import { describeError } from "../../system/errors.ts";
import { count } from "../../system/text.ts";
import { diskVault } from "../merge/disk_vault.ts";
import { newOutcome } from "../merge/outcome.ts";
import { saveSyncNotices } from "../notices.ts";
import { buildSyncReport, type SyncReport } from "../report.ts";
import { leftBehindLine } from "../report_text.ts";
import { readSyncStatus, writeSyncStatus } from "../status.ts";
import { callServer } from "./api_client.ts";
import { syncAsClient, type SyncProgress } from "./client.ts";
import type { OnWire, SyncReply, SyncRequest } from "./messages.ts";
import { sendsSessions } from "./server_scope.ts";
import { fromWire, toWire } from "./wire.ts";

async function sendRequest(
  context: Context,
  project: Identity,
  request: SyncRequest,
): Promise<SyncReply> {
  const input: OnWire<SyncRequest> = { ...request, transfers: request.transfers.map(toWire) };
  const reply = await callServer<OnWire<SyncReply>>(context, project, "sync", input);
  const transfers = reply.transfers.map(fromWire);
  if (transfers.length > 0) await storeProject(context, project);
  return { ...reply, transfers };
}

export interface ServerSyncResult {
  report: SyncReport;
  /** Whether the server has acknowledged everything that this machine may send. */
  isSent: boolean;
  /** What ended the sync early, other than its deadline. */
  error?: unknown;
}

/** Sends local changes and receives the server's changes, until the context's deadline. */
export function syncWithServer(
  context: Context,
  project: Identity & Pick<Project, "checkout">,
): Promise<ServerSyncResult> {
  const { env, config, deadline } = context;
  // Every release uses this lock name, so that processes of two releases exclude each other.
  return withNamedLock(context, `${project.id}.exchange`, async () => {
    prepareVault(context);
    const global = config.hybridProjects.length === 0;
    const agreement = readAgreement(env, project.id, global);
    const [here, there] = [newOutcome(), newOutcome()];
    const progress: SyncProgress = { refused: 0, serverOutcome: there };
    const client = { vault: diskVault(context), project: project.id, outcome: here, deadline };
    const hasSessionConsent = sendsSessions(context, project.id);
    const sessions = config.syncSessions || hasSessionConsent;
    const author = sessions ? await authorOf(context, { by: "name", ...project }) : undefined;
    const lastStatus = readSyncStatus(env, project.id);
    const hasSentPersonal = hasSentPersonalRecords(agreement, lastStatus);
    let error: unknown;
    await syncAsClient(
      {
        ...client,
        sessions,
        hasSessionConsent,
        author,
        global,
        agreement,
        hasSentPersonal,
      },
      (request) => sendRequest(context, project, request),
      progress,
    ).catch((thrown) => error = thrown);
    const { behind, ahead, refused } = progress;
    const hasAnswered = behind !== undefined;
    if (agreement && hasAnswered) removeAgreement(env, project.id);
    if (hasAnswered && isPast(deadline)) error = undefined;
    const report = await buildSyncReport(
      env,
      { peer: config.url ?? "", dryRun: false },
      here,
      there,
    );
    if (refused > 0) {
      const problem = `the server's token does not allow ${count(refused, "change")} made here`;
      report.leftBehind.unshift({ path: `projects/${project.id}`, side: "here", problem });
    }
    saveSyncNotices(env, report);
    const { id, name, remote, root } = project;
    writeSyncStatus(env, {
      project: { id, name, remote, root },
      behind: behind ?? lastStatus?.behind,
      keepsPersonal: hasAnswered || !hasSentPersonal,
      ahead,
      problem: error ? describeError(error) : undefined,
      stuck: report.leftBehind.slice(0, 20).map(leftBehindLine),
    });
    return { report, isSent: ahead === 0, error };
  });
}
