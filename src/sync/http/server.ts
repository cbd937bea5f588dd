/** The server's half of a sync over HTTP. `messages.ts` describes the protocol. */
import { GLOBAL } from "../../home/layout.ts";
import { type MergeOutcome, newOutcome } from "../merge/outcome.ts";
import type { Transfer } from "../merge/outgoing.ts";
import { MAX_BATCH_BYTES, packBatch } from "./batch.ts";
import { bucketFingerprintsOf, inventoryOf, listItemsInBuckets } from "./inventory.ts";
import { mayWrite, type SyncReply, type SyncRequest, type TokenLimits } from "./messages.ts";
import { storeTransfers, type SyncPeer, withReplicas } from "./sync_peer.ts";

const MAX_REPORTED_PROBLEMS = 20;

const isPersonalPath = (path: string): boolean => /\/records\/(?:preference|scratch)\//.test(path);

/**
 * The outcome without the names of files that may be personal, unless this client sent the files.
 */
function outcomeForClient(outcome: MergeOutcome, received: Transfer[]): MergeOutcome {
  const mayBeNamed = ({ path }: { path: string }): boolean =>
    !isPersonalPath(path) ||
    received.some((transfer) => transfer.path && path.endsWith(`/${transfer.path}`));
  return {
    ...newOutcome(),
    changes: outcome.changes.filter(mayBeNamed),
    conflicts: outcome.conflicts,
    leftBehind: outcome.leftBehind.filter(mayBeNamed).slice(0, MAX_REPORTED_PROBLEMS),
  };
}

/** Stores the transfers that the token allows, and replies with the wanted items or a listing. */
export function answerSyncRequest(
  server: Pick<SyncPeer, "vault" | "project" | "outcome" | "deadline" | "author">,
  request: SyncRequest,
  limits: TokenLimits,
): Promise<SyncReply> {
  const { outcome, vault: { expiry } } = server;
  const { sessions, sharedBefore, bucketFingerprints: clientFingerprints } = request;
  const global = request.global && !limits.withoutGlobal;
  // `agreement` (see `migrations/sync_agreement.ts`) changes the server's lineages, so it needs
  // write access.
  const agreement = request.agreement && {
    project: mayWrite(limits, server.project === GLOBAL) ? request.agreement.project : [],
    global: mayWrite(limits, true) ? request.agreement.global : [],
  };
  const peer = { ...server, sessions, global, agreement, sharedBefore };
  return withReplicas(peer, async (replicas) => {
    const allowed = request.transfers.filter((transfer) => mayWrite(limits, transfer.global));
    await storeTransfers(replicas, allowed, limits.author);
    const inventory = inventoryOf(replicas);
    const maxBytes = Math.min(request.maxBytes, MAX_BATCH_BYTES);
    const { transfers, consumed } = await packBatch(inventory, request.wanted, maxBytes, outcome);
    const buckets = clientFingerprints
      ? bucketFingerprintsOf(inventory)
        .flatMap((fingerprint, bucket) => fingerprint === clientFingerprints[bucket] ? [] : bucket)
      : [];
    return {
      buckets,
      listing: listItemsInBuckets(inventory, buckets),
      transfers,
      answered: consumed,
      outcome: outcomeForClient(outcome, allowed),
      expiry,
      limits,
    };
  });
}
