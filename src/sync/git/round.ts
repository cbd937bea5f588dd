/** One round with a git remote or a bundle: fetch, check, merge both ways, commit, send. */
import type { Context } from "../../home/context.ts";
import { FORMAT, FORMAT_FILE } from "../../home/format.ts";
import { ownerFolder } from "../../home/layout.ts";
import type { StoredProject } from "../../projects/projects.ts";
import { attempt } from "../../system/errors.ts";
import { readState, writeState } from "../../system/files.ts";
import { randomId } from "../../system/hash.ts";
import { encode } from "../../system/text.ts";
import type { Draft, Vault } from "../merge/vault.ts";
import { destinationsOfHistory, versionsInHistory } from "../../migrations/git_history.ts";
import type { FileChange, Outcome } from "../merge/outcome.ts";
import type { GitPeer } from "./peers.ts";
import { reconcile } from "../merge/reconcile.ts";
import {
  BRANCH,
  type CommitFacts,
  readFacts,
  readFolders,
  readTree,
  type Repository,
  type Tree,
  writeCommit,
} from "./repository.ts";
import type { Destination, Scope } from "./scope.ts";
import { checkTree, CHOSEN_FORMAT, statesErasures, treeVault } from "./commit_vault.ts";

/** What the other side has now. */
export interface Fetched extends Required<CommitFacts>, Pick<Destination, "holds"> {
  commit?: string;
  tree: Tree;
  /** Whether the commit states `destination`. If not, see `migrations/git_history.ts`. */
  isNamed: boolean;
}

export async function fetchPeer(repository: Repository, peer: GitPeer): Promise<Fetched> {
  const commit = await peer.fetch(repository);
  const tree = await readTree(repository, commit);
  const isChosen = await checkTree(repository, tree, peer);
  const holds = isChosen ? "chosen projects" : tree.has(FORMAT_FILE) ? "a whole vault" : "nothing";
  const { destination, isClean } = commit ? await readFacts(repository, commit) : { isClean: true };
  return {
    commit,
    tree,
    holds,
    isClean,
    destination: destination ?? (commit && (await destinationsOfHistory(repository, commit))[0]) ??
      randomId(),
    isNamed: !!destination,
  };
}

export interface Round {
  repository: Repository;
  peer: GitPeer;
  vault: Vault;
  here: Outcome;
  there: Outcome;
  scope: Scope;
  author?: string;
  dryRun: boolean;
}

interface Published {
  /** The other side's commit now. */
  commit?: string;
  /** Set when its history held erased text: whether that was dropped, or why the remote kept it. */
  history?: "rewritten" | { refused: string };
}

export interface RoundResult extends Published {
  outgoing: FileChange[];
  /** The other side's projects that took no part. */
  others: StoredProject[];
}

/**
 * Sends the changes. A remote's history is replaced by one commit when it holds erased text, and a
 * bundle's always. If the remote refuses that, the changes go in a commit that is not marked clean,
 * so that every later sync, on any machine, tries again. Undefined means that the other side moved on.
 */
async function publish(
  { env }: Context,
  { repository, peer, there }: Round,
  { commit: base, tree, destination, isClean, isNamed }: Fetched,
  changes: Draft,
): Promise<Published | undefined> {
  const mustRewrite = !!base &&
    (there.erased || (!isClean && await statesErasures(repository, tree)));
  const send = async (keepsHistory: boolean, isClean: boolean) => {
    const options = { base, keepsHistory, isClean, destination, at: env.now() };
    const commit = await writeCommit(repository, changes, options);
    const replacesHistory = !!base && !keepsHistory;
    return {
      commit,
      delivery: await peer.send(repository, commit, { fetched: base, replacesHistory }),
    };
  };
  const isDue = changes.size > 0 || mustRewrite || peer.outdated || (!peer.hosted && !isNamed);
  if (!isDue) return { commit: base };
  const { commit, delivery } = await send(peer.hosted && !mustRewrite, true);
  if (delivery === "moved") return undefined;
  if (delivery === "sent") return { commit, history: mustRewrite ? "rewritten" : undefined };
  if (changes.size === 0) return { commit: base, history: delivery };
  const added = await send(true, false);
  return added.delivery === "moved" ? undefined : { commit: added.commit, history: delivery };
}

/** For each owner, the hash of their folder and the fingerprint of ours when the two were last in sync. */
type Settled = Record<string, string>;

/** Undefined means that the other side moved on meanwhile. */
export async function runRound(
  context: Context,
  round: Round,
  fetched: Fetched,
): Promise<RoundResult | undefined> {
  const { repository, scope: { projects, audience, sessions }, author } = round;
  const { commit, tree, isNamed } = fetched;
  const earlier = commit && !isNamed ? await versionsInHistory(repository, commit) : undefined;
  const theirs = treeVault(repository, tree);
  const settledPath = `${repository.folder}/carryover/settled.json`;
  const settled = readState<Settled>(settledPath) ?? {};
  const stateOf = (folders: Tree, owner: string, fingerprint: string): string =>
    `${
      folders.get(ownerFolder(owner))?.blob
    } ${fingerprint} ${audience} ${context.config.retainDays}`;
  const before = await readFolders(repository, commit);
  const fingerprints = new Map<string, string>();
  const others = await reconcile({
    ours: { vault: round.vault, outcome: round.here },
    theirs: { vault: theirs, outcome: round.there, earlier: (owner) => earlier?.get(owner) },
    audience,
    author,
    sessions,
    projects,
    isSettled: (owner, fingerprint) =>
      theirs.isUntouched(owner) && settled[owner] === stateOf(before, owner, fingerprint),
    noteSettled: (owner, fingerprint) => fingerprints.set(owner, fingerprint),
  });
  const changes = theirs.changes();
  if (!tree.has(FORMAT_FILE)) {
    changes.set(FORMAT_FILE, encode(`${projects ? CHOSEN_FORMAT : FORMAT}\n`));
  }
  const outgoing = [...changes.keys()].sort().map((path): FileChange => ({
    path,
    change: !tree.has(path) ? "added" : changes.get(path) ? "changed" : "deleted",
  }));
  if (round.dryRun) return { outgoing, others };

  const published = await publish(context, round, fetched, changes);
  if (!published?.commit) return undefined;
  await repository.run(["update-ref", BRANCH, published.commit]);
  const after = changes.size > 0 ? await readFolders(repository, published.commit) : before;
  for (const [owner, fingerprint] of fingerprints) {
    settled[owner] = stateOf(after, owner, fingerprint);
  }
  if (fingerprints.size > 0) attempt(() => writeState(settledPath, settled));
  return { ...published, outgoing, others };
}
