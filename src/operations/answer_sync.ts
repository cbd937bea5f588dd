/** The server's side of hybrid mode's `sync` call. It covers one project and the global records. */
import { canAccessOwner } from "../home/context.ts";
import { prepareVault } from "../home/format.ts";
import { GLOBAL } from "../home/layout.ts";
import { NO_PROJECT, storeProject } from "../projects/projects.ts";
import {
  mayWrite,
  type OnWire,
  type SyncReply,
  type SyncRequest,
  type TokenLimits,
} from "../sync/http/messages.ts";
import { SYNC_REQUEST } from "../sync/http/request_schema.ts";
import { answerSyncRequest } from "../sync/http/server.ts";
import { toWire } from "../sync/http/wire.ts";
import { diskVault } from "../sync/merge/disk_vault.ts";
import { newOutcome } from "../sync/merge/outcome.ts";
import { parse } from "../system/schemas.ts";
import type { Call, Operation } from "./operation.ts";
import { checkMayAccess } from "./permission.ts";

export const answerSyncOperation: Operation<SyncRequest> = {
  name: "sync",
  parse: (raw) => parse(SYNC_REQUEST, raw),
  checkPermitted(context, project) {
    // A request for only the global records is allowed. If the token does not cover them, the reply
    // has no records.
    if (project === NO_PROJECT) return;
    checkMayAccess(
      context,
      project.id,
      ": to keep it here, name the other projects with carryover config add hybridProjects NAME",
    );
  },
  run: handleSyncRequest,
};

async function handleSyncRequest(
  { context, project }: Call,
  request: SyncRequest,
): Promise<OnWire<SyncReply>> {
  const limits: TokenLimits = {
    readOnly: context.visitor?.readOnly,
    withoutGlobal: !canAccessOwner(context, GLOBAL),
    author: context.visitor?.author,
  };
  prepareVault(context);
  if (request.transfers.length > 0 && mayWrite(limits, project.id === GLOBAL)) {
    await storeProject(context, project);
  }
  const server = {
    vault: diskVault(context),
    project: project.id,
    outcome: newOutcome(),
    deadline: context.deadline,
    author: context.visitor?.serverUser,
  };
  const reply = await answerSyncRequest(server, request, limits);
  return { ...reply, transfers: reply.transfers.map(toWire) };
}
