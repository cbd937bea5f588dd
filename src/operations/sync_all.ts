/** What `sync` does without a destination: syncs with every saved remote and the hybrid server. */
import type { Context } from "../home/context.ts";
import { checkWritesAllowed } from "../home/format.ts";
import type { Identity, Project } from "../projects/projects.ts";
import { changeConsent, serverConsentKey, withIds } from "../sync/consent.ts";
import { removeOutdatedRepositories, withSyncLock } from "../sync/git/local_repositories.ts";
import { withoutPassword } from "../sync/git/peers.ts";
import { joinReports, type SyncReport } from "../sync/report.ts";
import { listSyncRemotes, type SyncRemote } from "../sync/git/sync_remotes.ts";
import { syncVault } from "../sync/git/sync.ts";
import { codeOf, describeError, type FailureCode } from "../system/errors.ts";
import { syncProjectsWithServer } from "./routing/hybrid.ts";
import { syncsWithServer } from "../sync/http/server_scope.ts";
import { listSyncStatuses } from "../sync/status.ts";

export interface SyncFailure {
  peer: string;
  code: FailureCode;
  message: string;
}

export interface SyncAllRequest {
  /** Sync only this project. */
  only?: Project;
  /** Turns the syncing of that project's sessions on or off, for later syncs too. */
  sessions?: boolean;
  /** Projects to sync with the server, in addition to those that have synced with it before. */
  currentProjects?: Identity[];
  dryRun?: boolean;
  unattended?: boolean;
}

/** Returns where one project syncs to: its own remotes, or else the whole vault's remote. */
function sharesForProject({ id }: Identity, shares: SyncRemote[]): SyncRemote[] {
  const projectShares = shares.filter(({ projects }) => projects?.includes(id));
  return (projectShares.length > 0 ? projectShares : shares.filter(({ projects }) => !projects))
    .map(({ remote }) => ({ remote, projects: [id] }));
}

/** Syncs with every destination. A failure is collected, and does not stop the other syncs. */
export async function syncAll(
  context: Context,
  { only, sessions, currentProjects = [], dryRun, unattended }: SyncAllRequest,
): Promise<{ reports: SyncReport[]; failed: SyncFailure[] }> {
  const { env, config } = context;
  const reports: SyncReport[] = [];
  const failed: SyncFailure[] = [];
  const recordFailure = (peer: string, error: unknown): void =>
    void failed.push({ peer, code: codeOf(error), message: describeError(error) });
  const shares = await listSyncRemotes(env);
  for (const share of only ? sharesForProject(only, shares) : shares) {
    const request = {
      ...share,
      project: only,
      checkout: only?.checkout,
      sessions,
      dryRun,
      unattended,
    };
    await syncVault(context, request).then(
      (report) => reports.push(report),
      (error) => recordFailure(withoutPassword(share.remote), error),
    );
  }
  if (config.mode === "hybrid" && !dryRun && (!only || await syncsWithServer(context, only))) {
    checkWritesAllowed(context);
    if (only && sessions !== undefined) {
      await withSyncLock(
        context,
        () =>
          changeConsent(env, serverConsentKey(config.url), (consent) => (
            { ...consent, sessions: withIds(consent.sessions, [only.id], sessions) }
          )),
      );
    }
    const previouslySynced = listSyncStatuses(env).map(({ project }) => project);
    const result = await syncProjectsWithServer(
      context,
      only ? [only] : [...currentProjects, ...previouslySynced],
    );
    await removeOutdatedRepositories(context);
    const peer = config.url ?? "";
    if (result.error) recordFailure(peer, result.error);
    if (!result.error || result.reports.length > 0) {
      reports.push({ ...joinReports(result.reports), peer });
    }
  }
  return { reports, failed };
}
