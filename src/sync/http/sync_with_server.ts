/** A client's side of trading one project's changes with the server. */
import { type Context, locked } from "../../home/context.ts";
import { prepareVault } from "../../home/format.ts";
import { GLOBAL, vaultPath } from "../../home/layout.ts";
import { statePath } from "../../home/state.ts";
import { authorOf, noteSignedAs } from "../../projects/author.ts";
import { type Identity, type Project, storeProject } from "../../projects/projects.ts";
import { diskVault } from "../merge/disk_vault.ts";
import { classify, splitOwner } from "../merge/files.ts";
import { newOutcome } from "../merge/outcome.ts";
import { reportOn, type SyncReport } from "../report.ts";
import { leftBehindLine } from "../report_text.ts";
import {
  type Agreed,
  type Progress,
  trade,
  type TradeReply,
  type TradeRequest,
} from "./messages.ts";
import { fromWire, toWire } from "./wire.ts";
import { isPast } from "../../system/deadline.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt, describeError } from "../../system/errors.ts";
import { readState, removeFile } from "../../system/files.ts";
import { asFields } from "../../system/json.ts";
import { count } from "../../system/text.ts";
import { updatedOf, versionOf } from "../../vault/lineage.ts";
import { tombstoneName } from "../../vault/tombstones.ts";
import { callServer } from "./api_client.ts";
import { keepNews } from "../notices.ts";
import { sendsSessions } from "./server_scope.ts";
import { readStanding, writeStanding } from "../status.ts";

/** What 0.1.0 noted as the versions that both sides had, if it has run here since the last trade. */
function readAgreed(env: Environment, project: string): Agreed | undefined {
  const bases = readState<{ bases: unknown }>(statePath(env, "agreement", project))?.bases;
  if (!bases) return undefined;
  const agreed: Agreed = { project: [], global: [] };
  for (const [name, version] of Object.entries(asFields(bases))) {
    const whole = name.startsWith(`${GLOBAL}/`) ? name : `projects/${project}/${name}`;
    const [owner = "", path = ""] = splitOwner(whole) ?? [];
    const file = classify(owner, path);
    if (file?.type !== "record" || typeof version !== "string") continue;
    const bytes = attempt(() => Deno.readFileSync(vaultPath(env, whole)));
    const updated = bytes && versionOf(bytes) === version ? updatedOf(bytes) : "";
    const key = tombstoneName(file.id);
    agreed[owner === GLOBAL ? "global" : "project"].push({ key, version, updated });
  }
  return agreed;
}

async function callTrade(
  context: Context,
  project: Identity,
  request: TradeRequest,
): Promise<TradeReply> {
  const input = { ...request, parcels: request.parcels.map(toWire) };
  const reply = await callServer<TradeReply<unknown>>(context, project, "trade", input);
  noteSignedAs(context.env, reply.limit.author);
  if (reply.parcels.length > 0) await storeProject(context, project);
  return { ...reply, parcels: reply.parcels.map(fromWire) };
}

export interface Traded {
  report: SyncReport;
  /** Whether the server has acknowledged all that it may be sent. */
  isSent: boolean;
  /** What ended it early, other than its time running out. */
  error?: unknown;
}

/** Sends what is new here and takes in what is new there, for as long as the context has time. */
export function exchange(
  context: Context,
  project: Identity & Pick<Project, "checkout">,
): Promise<Traded> {
  const { env, config, deadline } = context;
  return locked(context, `${project.id}.exchange`, async () => {
    prepareVault(context);
    const global = config.hybridProjects.length === 0;
    const agreed = readAgreed(env, project.id);
    const earlier = agreed && { ...agreed, global: global ? agreed.global : [] };
    const [here, there] = [newOutcome(), newOutcome()];
    const progress: Progress = { refused: 0, there };
    const client = { vault: diskVault(context), project: project.id, outcome: here, deadline };
    const hasChosenSessions = sendsSessions(context, project.id);
    const sessions = config.syncSessions || hasChosenSessions;
    const author = sessions ? await authorOf(context, { by: "name", ...project }) : undefined;
    const standing = readStanding(env, project.id);
    const hasSharedAll = !!agreed || (!!standing && !standing.keepsPersonal);
    let error: unknown;
    await trade(
      { ...client, sessions, hasChosenSessions, author, global, earlier, hasSharedAll },
      (request) => callTrade(context, project, request),
      progress,
    ).catch((thrown) => error = thrown);
    const { behind, ahead, refused } = progress;
    const hasAnswered = behind !== undefined;
    if (agreed && hasAnswered) removeFile(statePath(env, "agreement", project.id));
    if (hasAnswered && isPast(deadline)) error = undefined;
    const report = await reportOn(env, { peer: config.url ?? "", dryRun: false }, here, there);
    if (refused > 0) {
      const problem = `the server's token does not allow ${count(refused, "change")} made here`;
      report.leftBehind.unshift({ path: `projects/${project.id}`, side: "here", problem });
    }
    keepNews(env, report);
    const { id, name, remote, root } = project;
    writeStanding(env, {
      project: { id, name, remote, root },
      behind: behind ?? standing?.behind,
      keepsPersonal: hasAnswered || !hasSharedAll,
      ahead,
      problem: error ? describeError(error) : undefined,
      stuck: report.leftBehind.slice(0, 20).map(leftBehindLine),
    });
    return { report, isSent: ahead === 0, error };
  });
}
