/** One round with a git remote or a bundle: fetch, check, merge both ways, commit, send. */
import type { Context } from "../../home/context.ts";
import { FORMAT_FILE, VAULT_FORMAT } from "../../home/format.ts";
import { ownerFolder } from "../../home/layout.ts";
import type { StoredProject } from "../../projects/projects.ts";
import { attempt } from "../../system/errors.ts";
import { readState, writeState } from "../../system/files.ts";
import { randomId } from "../../system/hash.ts";
import { encode } from "../../system/text.ts";
import type { PendingWrites, Vault } from "../merge/vault.ts";
import { destinationsOfHistory, versionsInHistory } from "../../migrations/git_history.ts";
import type { MergeOutcome, SyncedFileChange } from "../merge/outcome.ts";
import type { GitPeer } from "./peers.ts";
import { reconcile } from "../merge/reconcile.ts";
import {
  BRANCH,
  type CommitMetadata,
  readCommitMetadata,
  readOwnerFolders,
  readTree,
  type Repository,
  type Tree,
  writeCommit,
} from "./repository.ts";
import type { Destination, SyncScope } from "./scope.ts";
import { checkTree, CHOSEN_PROJECTS_FORMAT, commitHasErasures, treeVault } from "./commit_vault.ts";

/** The peer's latest commit and its contents. */
export interface PeerSnapshot extends Required<CommitMetadata>, Pick<Destination, "holds"> {
  commit?: string;
  tree: Tree;
  /**
   * Whether the commit's message has the `destination` id. If not, see `migrations/git_history.ts`.
   */
  hasDestinationId: boolean;
}

export async function fetchPeer(repository: Repository, peer: GitPeer): Promise<PeerSnapshot> {
  const commit = await peer.fetch(repository);
  const tree = await readTree(repository, commit);
  const isForChosenProjects = await checkTree(repository, tree, peer);
  const holds = isForChosenProjects
    ? "chosen projects"
    : tree.has(FORMAT_FILE)
    ? "a whole vault"
    : "nothing";
  const { destination, isClean } = commit
    ? await readCommitMetadata(repository, commit)
    : { isClean: true };
  return {
    commit,
    tree,
    holds,
    isClean,
    destination: destination ?? (commit && (await destinationsOfHistory(repository, commit))[0]) ??
      randomId(),
    hasDestinationId: !!destination,
  };
}

export interface Round {
  repository: Repository;
  peer: GitPeer;
  vault: Vault;
  /** Collects what the merge does to this machine's vault. */
  here: MergeOutcome;
  /** Collects what the merge does to the peer's vault. */
  there: MergeOutcome;
  scope: SyncScope;
  author?: string;
  dryRun: boolean;
}

interface Published {
  /** The other side's commit now. */
  commit?: string;
  /** Set when the peer's history held erased text: either it was rewritten, or the peer refused. */
  history?: "rewritten" | { refused: string };
}

export interface RoundResult extends Published {
  outgoing: SyncedFileChange[];
  /** The peer's projects that were not synced. */
  others: StoredProject[];
}

/**
 * Commits and sends the changes. A remote's history is replaced by a single commit when it holds
 * erased text; a bundle's history is always replaced. If the remote refuses the rewrite, the
 * changes go in a commit that is not marked clean, so that every later sync, on any machine, tries
 * again. Returns undefined if the peer has changed since the fetch.
 */
async function publish(
  { env }: Context,
  { repository, peer, there }: Round,
  { commit: base, tree, destination, isClean, hasDestinationId }: PeerSnapshot,
  changes: PendingWrites,
): Promise<Published | undefined> {
  const mustRewrite = !!base &&
    (there.erased || (!isClean && await commitHasErasures(repository, tree)));
  const send = async (keepsHistory: boolean, isClean: boolean) => {
    const options = { base, keepsHistory, isClean, destination, at: env.now() };
    const commit = await writeCommit(repository, changes, options);
    const replacesHistory = !!base && !keepsHistory;
    return {
      commit,
      delivery: await peer.send(repository, commit, { fetched: base, replacesHistory }),
    };
  };
  const mustSend = changes.size > 0 || mustRewrite || peer.needsRewrite ||
    (!peer.isRemote && !hasDestinationId);
  if (!mustSend) return { commit: base };
  const { commit, delivery } = await send(peer.isRemote && !mustRewrite, true);
  if (delivery === "moved") return undefined;
  if (delivery === "sent") return { commit, history: mustRewrite ? "rewritten" : undefined };
  if (changes.size === 0) return { commit: base, history: delivery };
  const fallback = await send(true, false);
  return fallback.delivery === "moved" ? undefined : { commit: fallback.commit, history: delivery };
}

/**
 * For each owner, the peer's folder hash and our folder's fingerprint when they were last in sync.
 */
type LastSyncedStates = Record<string, string>;

/**
 * Merges with the fetched commit and sends the result. Returns undefined if the peer has changed
 * since the fetch.
 */
export async function runRound(
  context: Context,
  round: Round,
  fetched: PeerSnapshot,
): Promise<RoundResult | undefined> {
  const { repository, scope: { projects, audience, sessions }, author } = round;
  const { commit, tree, hasDestinationId } = fetched;
  const earlierVersions = commit && !hasDestinationId
    ? await versionsInHistory(repository, commit)
    : undefined;
  const theirs = treeVault(repository, tree);
  const lastSyncedPath = `${repository.folder}/carryover/settled.json`;
  const lastSynced = readState<LastSyncedStates>(lastSyncedPath) ?? {};
  const stateOf = (folders: Tree, owner: string, fingerprint: string): string =>
    `${
      folders.get(ownerFolder(owner))?.blob
    } ${fingerprint} ${audience} ${context.config.retainDays}`;
  const foldersBefore = await readOwnerFolders(repository, commit);
  const fingerprints = new Map<string, string>();
  const others = await reconcile({
    ours: { vault: round.vault, outcome: round.here },
    theirs: {
      vault: theirs,
      outcome: round.there,
      earlier: (owner) => earlierVersions?.get(owner),
    },
    audience,
    author,
    sessions,
    projects,
    isInSync: (owner, fingerprint) =>
      theirs.isUntouched(owner) && lastSynced[owner] === stateOf(foldersBefore, owner, fingerprint),
    markInSync: (owner, fingerprint) => fingerprints.set(owner, fingerprint),
  });
  const changes = theirs.changes();
  if (!tree.has(FORMAT_FILE)) {
    changes.set(FORMAT_FILE, encode(`${projects ? CHOSEN_PROJECTS_FORMAT : VAULT_FORMAT}\n`));
  }
  const outgoing = [...changes.keys()].sort().map((path): SyncedFileChange => ({
    path,
    change: !tree.has(path) ? "added" : changes.get(path) ? "changed" : "deleted",
  }));
  if (round.dryRun) return { outgoing, others };

  const published = await publish(context, round, fetched, changes);
  if (!published?.commit) return undefined;
  await repository.run(["update-ref", BRANCH, published.commit]);
  const foldersAfter = changes.size > 0
    ? await readOwnerFolders(repository, published.commit)
    : foldersBefore;
  for (const [owner, fingerprint] of fingerprints) {
    lastSynced[owner] = stateOf(foldersAfter, owner, fingerprint);
  }
  if (fingerprints.size > 0) attempt(() => writeState(lastSyncedPath, lastSynced));
  return { ...published, outgoing, others };
}
