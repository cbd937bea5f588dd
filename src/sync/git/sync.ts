/** A sync with one git remote or bundle, from the fetch to the report. */
import type { Context } from "../../home/context.ts";
import { checkFormat, prepareVault } from "../../home/format.ts";
import { statePath } from "../../home/state.ts";
import { hadWholeVaultConsent } from "../../migrations/vault_git_repository.ts";
import { authorOf } from "../../projects/author.ts";
import type { Checkout } from "../../projects/checkout.ts";
import {
  type Identity,
  NO_PROJECT,
  type StoredProject,
  toStoredProject,
  withRemotesAndRootsOf,
} from "../../projects/projects.ts";
import type { Environment } from "../../system/environment.ts";
import { codeOf, Failure } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { sha256Hex } from "../../system/hash.ts";
import { type BundleOptions, bundlePeer } from "./bundle_peer.ts";
import { refuseCodeRepository } from "./code_repository.ts";
import { bundleConsentKey, changeConsent, type Consent, readConsent, withIds } from "../consent.ts";
import { diskVault } from "../merge/disk_vault.ts";
import { dryRunVault, type Vault } from "../merge/vault.ts";
import { withSyncLock } from "./local_repositories.ts";
import { newOutcome } from "../merge/outcome.ts";
import { type GitPeer, isHashMismatch, withoutPassword } from "./peers.ts";
import { updateProject } from "../merge/projects.ts";
import { remotePeer } from "./remote_peer.ts";
import { buildSyncReport, projectsAddedBy, type SyncReport } from "../report.ts";
import {
  BRANCH,
  type HashAlgorithm,
  openRepository,
  removeRepository,
  type Repository,
} from "./repository.ts";
import { fetchPeer, type PeerSnapshot, runRound } from "./round.ts";
import { chooseScope, type ScopeRequest } from "./scope.ts";
import {
  forgetRemote,
  isRemembered,
  isSameRemote,
  listSyncRemotes,
  rememberRemote,
  remoteKey,
  remotesOf,
  type SyncRemote,
} from "./sync_remotes.ts";
import { treeVault } from "./commit_vault.ts";

export interface GitSyncRequest extends BundleOptions, ScopeRequest {
  /** A git address, or an absolute path. */
  remote?: string;
  bundle?: string;
  /** The identity of one of `projects`, in case the vault does not hold that project yet. */
  project?: Identity;
  /** The code's checkout, whose own repository must never get the memory. */
  checkout?: Checkout;
  dryRun?: boolean;
  /** Set when nobody is there to type a password. */
  unattended?: boolean;
  /** Set when the user did not name `remote`, which another process may forget before its turn. */
  mustBeRemembered?: boolean;
  /**
   * With `remember`, decides before anything is sent whether `remote` replaces the other remotes of
   * the same projects, or of the whole vault. `isNew` is set if `remote` is not yet remembered
   * beside them. Without this callback, the other remotes are kept.
   */
  replacesOthers?(peer: string, others: SyncRemote[], isNew: boolean): Promise<boolean>;
}

const MAX_ATTEMPTS = 5;

/**
 * Runs `work` in the local repository for a peer. The repository is kept afterwards only as a cache
 * of a remote's history. It is deleted after any failure but an unreachable remote, and when the
 * remote's history has been, or should have been, rewritten.
 */
async function withRepository(
  { env }: Context,
  peer: GitPeer,
  { dryRun, unattended }: GitSyncRequest,
  hash: HashAlgorithm,
  work: (repository: Repository) => Promise<SyncReport>,
): Promise<SyncReport> {
  const cacheFolder = statePath(
    env,
    "syncRepository",
    `${peer.isRemote ? sha256Hex(peer.key) : "bundle"}-${hash}`,
  );
  const folder = dryRun ? Deno.makeTempDirSync({ prefix: "carryover-sync-" }) : cacheFolder;
  if (!peer.isRemote) removeRepository(folder);
  const alternate = dryRun && peer.isRemote && exists(`${cacheFolder}/HEAD`)
    ? cacheFolder
    : undefined;
  let isWorthKeeping = false;
  try {
    const repository = await openRepository(env, folder, { hash, alternate, unattended });
    const tipBefore = await repository.tryRun(["rev-parse", "--verify", "--quiet", BRANCH]);
    const report = await work(repository).catch((error) => {
      isWorthKeeping = !!tipBefore && codeOf(error) === "REMOTE_UNREACHABLE";
      throw error;
    });
    isWorthKeeping = !report.history &&
      (!tipBefore ||
        await repository.tryRun(["merge-base", "--is-ancestor", tipBefore, BRANCH]) === "");
    return report;
  } finally {
    if (dryRun || !peer.isRemote || !isWorthKeeping) removeRepository(folder);
  }
}

async function ensureProjectsStored(vault: Vault, projects: StoredProject[]): Promise<void> {
  for (const project of projects) {
    const fresh = toStoredProject(project.id, { id: project.id, name: project.name });
    await updateProject(
      vault,
      project.id,
      newOutcome(),
      (stored = fresh) => withRemotesAndRootsOf(stored, project),
    );
  }
}

function asStored({ id, name, remote, root }: Identity): StoredProject {
  return { id, name, remotes: remote ? [remote] : [], roots: root ? [root] : [] };
}

const consentKey = (peer: GitPeer, { destination }: PeerSnapshot): string =>
  peer.isRemote ? peer.key : bundleConsentKey(peer.key, destination);

/** Returns the consent for this destination, including consent given under an earlier release. */
async function consentFor(
  env: Environment,
  peer: GitPeer,
  fetched: PeerSnapshot,
): Promise<Consent> {
  const consent = readConsent(env, consentKey(peer, fetched));
  if (peer.isRemote) {
    const share = (await listSyncRemotes(env)).find(({ remote }) => remoteKey(remote) === peer.key);
    if (!share) return consent;
    const projects = withIds(consent.projects, share.projects ?? [], true);
    return { ...consent, wholeVault: !share.projects, projects };
  }
  const wholeVault = consent.wholeVault || hadWholeVaultConsent(env, fetched.destination);
  return { ...consent, wholeVault };
}

/** Returns the remembered remotes that the user wants `share` to replace. */
async function remotesToReplace(
  env: Environment,
  peer: GitPeer,
  share: SyncRemote,
  { replacesOthers }: GitSyncRequest,
): Promise<SyncRemote[]> {
  const remembered = remotesOf(await listSyncRemotes(env), share.projects);
  const same = remembered.find(({ remote }) => isSameRemote(remote, share.remote));
  const others = remembered.filter((other) => other !== same);
  const isNew = !same ||
    others.some(({ projects }) => projects?.some((id) => !same.projects?.includes(id)));
  return others.length > 0 && await replacesOthers?.(peer.name, others, isNew) ? others : [];
}

/** Runs sync rounds until one finishes without the peer changing in the meantime. */
async function syncInRepository(
  context: Context,
  repository: Repository,
  peer: GitPeer,
  request: GitSyncRequest,
): Promise<SyncReport> {
  const { env } = context;
  const { project, checkout, remote, dryRun = false } = request;
  const here = newOutcome();
  const vault = dryRun ? dryRunVault(diskVault(context)) : diskVault(context);
  const conflicts: string[] = [];
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const fetched = await fetchPeer(repository, peer);
    const { commit, tree, holds } = fetched;
    if (peer.isRemote && holds === "nothing") {
      await refuseCodeRepository(env, { repository, peer, commit }, checkout);
    }
    const consent = await consentFor(env, peer, fetched);
    const destination = { name: peer.name, holds, consent, vault: treeVault(repository, tree) };
    const scope = await chooseScope(context.config, vault, destination, request);
    const { projects } = scope;
    const isAgreed = !!projects || scope.consent.wholeVault;
    const share = request.remember && isAgreed && remote ? { remote, projects } : undefined;
    const replaced = share ? await remotesToReplace(env, peer, share, request) : [];
    await ensureProjectsStored(vault, [
      ...project ? [asStored(project)] : [],
      ...scope.newlyAgreed,
    ]);
    const sendsSessions = scope.consent.sessions.length > 0;
    const author = sendsSessions ? await authorOf(context, { ...NO_PROJECT, checkout }) : undefined;
    const there = { ...newOutcome(), conflicts };
    const round = { repository, peer, vault, here, there, scope, author, dryRun };
    const result = await runRound(context, round, fetched);
    if (!result) continue;
    if (!dryRun) changeConsent(env, consentKey(peer, fetched), () => scope.consent);
    if (!dryRun && share) {
      await rememberRemote(env, share);
      for (const other of replaced) await forgetRemote(env, other);
    }
    const report = await buildSyncReport(
      env,
      { peer: peer.name, dryRun },
      here,
      there,
      result.outgoing,
    );
    const newlySynced = projects?.filter((id) =>
      !consent.projects.includes(id) && !consent.wholeVault
    ) ??
      projectsAddedBy(report);
    return {
      ...report,
      withoutSessions: newlySynced.filter((id) => scope.sessions(id) === "none"),
      projects,
      replaced: replaced.length > 0
        ? replaced.map(({ remote }) => withoutPassword(remote))
        : undefined,
      others: result.others.map(({ id }) => id),
      history: result.history,
      sessionsKept: projects?.filter((id) => scope.sessions(id) === "in") ?? [],
    };
  }
  throw new Failure("BUSY", `"${peer.name}" kept changing during the sync: run it again`);
}

/** Syncs with the requested remote or bundle, trying each hash algorithm that it may use. */
export async function syncVault(context: Context, request: GitSyncRequest): Promise<SyncReport> {
  const { bundle, remote = "" } = request;
  const peer = bundle ? await bundlePeer(bundle, request) : remotePeer(remote);
  const tryHashes = async ([hash = "sha1", ...others]: HashAlgorithm[]): Promise<SyncReport> => {
    try {
      const sync = (repository: Repository) => syncInRepository(context, repository, peer, request);
      return await withRepository(context, peer, request, hash, sync);
    } catch (error) {
      if (others.length > 0 && isHashMismatch(error)) return await tryHashes(others);
      throw error;
    }
  };
  if (request.dryRun) {
    checkFormat(context.env);
    return await tryHashes(peer.hashes);
  }
  prepareVault(context);
  return await withSyncLock(context, async () => {
    const { mustBeRemembered, projects } = request;
    if (mustBeRemembered && !await isRemembered(context.env, { remote, projects })) {
      throw new Failure(
        "REFUSED",
        `Nothing was sent to "${peer.name}", which is no longer a remembered remote`,
      );
    }
    return await tryHashes(peer.hashes);
  });
}
