/** What `sync` does without a destination: syncs with every saved remote and the hybrid server. */
import type { Context } from "../home/context.ts";
import { checkWritesAllowed } from "../home/format.ts";
import type { Identity, Project } from "../projects/projects.ts";
import { changeConsent, serverConsentKey, withIds } from "../sync/consent.ts";
import { removeOutdatedRepositories, withSyncLock } from "../sync/git/local_repositories.ts";
import { withoutPassword } from "../sync/git/peers.ts";
import { joinReports, joinRounds, type SyncReport } from "../sync/report.ts";
import { listSyncRemotes, remotesOf, type SyncRemote } from "../sync/git/sync_remotes.ts";
import { syncVault } from "../sync/git/sync.ts";
import { splitOwner } from "../sync/merge/files.ts";
import { codeOf, describeError, Failure, type FailureCode } from "../system/errors.ts";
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
  /** Leaves out the git remotes. */
  serverOnly?: boolean;
  dryRun?: boolean;
  unattended?: boolean;
}

/** Returns where one project syncs to: its own remotes, or else the whole vault's remotes. */
function sharesForProject({ id }: Identity, shares: SyncRemote[]): SyncRemote[] {
  const projectShares = remotesOf(shares, [id]);
  return (projectShares.length > 0 ? projectShares : remotesOf(shares, undefined))
    .map(({ remote }) => ({ remote, projects: [id] }));
}

/** Whether a sync brought in a change that belongs on this remote too. */
function broughtChangesFor({ projects }: SyncRemote, { incoming }: SyncReport): boolean {
  return incoming.some(({ path }) => !projects || projects.includes(splitOwner(path)?.[0] ?? ""));
}

/**
 * Syncs with each remote in turn. A remote is synced a second time if a later remote brought in
 * changes, so that one run carries a record or a purge from any remote to all the others.
 */
async function syncRemotes(
  shares: SyncRemote[],
  sync: (share: SyncRemote) => Promise<SyncReport | undefined>,
): Promise<SyncReport[]> {
  const synced: { share: SyncRemote; report: SyncReport }[] = [];
  for (const share of shares) {
    const report = await sync(share);
    if (report) synced.push({ share, report });
  }
  const reports: SyncReport[] = [];
  for (const [index, { share, report }] of synced.entries()) {
    const isBehind = !report.dryRun &&
      synced.slice(index + 1).some((later) => broughtChangesFor(share, later.report));
    const second = isBehind ? await sync(share) : undefined;
    reports.push(second ? joinRounds(report, second) : report);
  }
  return reports;
}

/** Syncs with every destination. A failure is collected, and does not stop the other syncs. */
export async function syncAll(
  context: Context,
  { only, sessions, currentProjects = [], serverOnly, dryRun, unattended }: SyncAllRequest,
): Promise<{ reports: SyncReport[]; failed: SyncFailure[] }> {
  const { env, config } = context;
  const failed: SyncFailure[] = [];
  const recordFailure = (peer: string, error: unknown): undefined =>
    void failed.push({ peer, code: codeOf(error), message: describeError(error) });
  const remembered = serverOnly ? [] : await listSyncRemotes(env);
  const shares = only ? sharesForProject(only, remembered) : remembered;
  const usesServer = config.mode === "hybrid" && (!only || await syncsWithServer(context, only));
  if (serverOnly && !usesServer) {
    throw new Failure("REFUSED", "Nothing was sent: hybridProjects does not name this project");
  }
  const urls = [
    ...shares.map(({ remote }) => remote),
    ...usesServer && config.url ? [config.url] : [],
  ];
  if (sessions && urls.length > 1) {
    const names = urls.map(withoutPassword).join(", ");
    throw new Failure(
      "USAGE",
      `Nothing was sent. The project has several remotes (${names}): add --remote URL to say which gets its sessions`,
    );
  }
  const request = { project: only, checkout: only?.checkout, sessions, dryRun, unattended };
  const reports = await syncRemotes(
    shares,
    (share) =>
      syncVault(context, { ...share, ...request, mustBeRemembered: true })
        .catch((error) => recordFailure(withoutPassword(share.remote), error)),
  );
  if (usesServer && !dryRun) {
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
