/**
 * The client or the server as one end of a sync: opening its folders, and storing what it receives.
 */
import { GLOBAL, ownerFolder } from "../../home/layout.ts";
import type { Agreement } from "../../migrations/sync_agreement.ts";
import type { Deadline } from "../../system/deadline.ts";
import type { OpenOptions } from "../merge/folder_state.ts";
import { type MergeOutcome, orLeftBehind } from "../merge/outcome.ts";
import { type Replica, withReplica } from "../merge/replica.ts";
import type { Vault } from "../merge/vault.ts";
import type { ScopedTransfer } from "./wire.ts";

export interface SyncPeer extends Pick<OpenOptions, "sessions" | "author" | "sharedBefore"> {
  vault: Vault;
  project: string;
  /** Whether the global records take part. */
  global: boolean;
  outcome: MergeOutcome;
  deadline: Deadline;
  agreement?: Agreement;
}

/**
 * Runs `work` with the project's replica and the global replica open. An unusable folder is
 * reported and skipped.
 */
export function withReplicas<T>(
  peer: SyncPeer,
  work: (replicas: Replica[]) => T | Promise<T>,
): Promise<T> {
  const { vault, project, sessions, outcome, deadline, author, sharedBefore } = peer;
  const owners = [...project === GLOBAL ? [] : [project], ...peer.global ? [GLOBAL] : []];
  const open = async ([owner, ...rest]: string[], replicas: Replica[]): Promise<T> => {
    if (!owner) return await work(replicas);
    const options: OpenOptions = {
      // A server is for several people, whoever runs it.
      audience: "team",
      author,
      sharedBefore,
      sessions,
      outcome,
      deadline,
      earlier: peer.agreement?.[owner === GLOBAL ? "global" : "project"],
    };
    const opened = await orLeftBehind(
      outcome,
      ownerFolder(owner),
      () =>
        withReplica(vault, owner, options, async (replica) => ({
          result: await open(rest, [...replicas, replica]),
        })),
    );
    return opened ? opened.result : await open(rest, replicas);
  };
  return open(owners, []);
}

/** Merges each transfer into its replica. With `author`, new versions are signed with that name. */
export async function storeTransfers(
  replicas: Replica[],
  transfers: ScopedTransfer[],
  author?: string,
): Promise<void> {
  for (const transfer of transfers) {
    const replica = replicas.find(({ owner }) => (owner === GLOBAL) === !!transfer.global);
    await replica?.receive(transfer, author);
  }
}
