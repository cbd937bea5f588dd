/** The client's half of a sync over HTTP. `messages.ts` describes the protocol. */
import { versionsPersonalByKind } from "../../migrations/shared_personal_records.ts";
import { type Deadline, isPast } from "../../system/deadline.ts";
import { hasExpired } from "../merge/file_metadata.ts";
import { isLinePath } from "../merge/files.ts";
import { lineCountOf } from "../merge/lines.ts";
import type { MergeOutcome } from "../merge/outcome.ts";
import {
  MAX_BATCH_BYTES,
  MIN_BATCH_BYTES,
  packBatch,
  TRANSFER_OVERHEAD_BYTES,
  type TransferQueue,
} from "./batch.ts";
import {
  bucketFingerprintsOf,
  type Inventory,
  inventoryOf,
  isGlobalHandle,
  listItemsInBuckets,
} from "./inventory.ts";
import { mayWrite, type SyncReply, type SyncRequest } from "./messages.ts";
import { storeTransfers, type SyncPeer, withReplicas } from "./sync_peer.ts";

export interface SyncClient extends SyncPeer {
  /** Whether the user has agreed to send the project's sessions to this server. */
  hasSessionConsent?: boolean;
  /** Set if an earlier release has already uploaded personal records to this server. */
  hasSentPersonal?: boolean;
}

/** How far a client is from its server, counted in records, sessions and logs. */
export interface SyncProgress {
  /** The items still to be received. Unknown until the server has answered. */
  behind?: number;
  /** The items still to be sent. */
  ahead?: number;
  /** The local changes that the token does not allow on the server. */
  refused: number;
  serverOutcome: MergeOutcome;
}

interface Differences {
  toReceive: TransferQueue;
  toSend: TransferQueue;
  refused: number;
}

const FIRST_BATCH_BYTES = 32 * 1024;
/** How many milliseconds a batch should take when the deadline is far away. */
const BATCH_TARGET_MS = 2000;

/**
 * Works out what to send and receive. Items are grouped into buckets by a hash of their name, and
 * the server has listed its items only for the buckets whose fingerprints differ from the client's.
 */
function findDifferences(client: SyncClient, inventory: Inventory, reply: SyncReply): Differences {
  const { listing, limits } = reply;
  // A token without access to global records (`withoutGlobal`) is a team's token for certain
  // projects. Sessions go to a team only if the user has agreed to send them.
  const sendsSessions = !limits.withoutGlobal || client.hasSessionConsent;
  const toReceive: TransferQueue = [];
  for (const [handle, theirs, at] of listing) {
    const ours = inventory.get(handle)?.fingerprint;
    if (ours === theirs) continue;
    if (!ours && hasExpired({ key: handle, at }, client.vault.expiry)) continue;
    // Of two copies of a session or a log, the longer is sent first: it probably contains the
    // shorter.
    const maySend = !limits.readOnly && (sendsSessions || !handle.startsWith("sessions/"));
    const sendsFirst = isLinePath(handle) && lineCountOf(ours) >= lineCountOf(theirs) && maySend;
    if (!sendsFirst) toReceive.push([handle, ours ?? ""]);
  }
  const serverFingerprints = new Map(listing.map(([handle, fingerprint]) => [handle, fingerprint]));
  const toSend: TransferQueue = [];
  let refused = 0;
  for (const [handle, ours, at] of listItemsInBuckets(inventory, reply.buckets)) {
    const theirs = serverFingerprints.get(handle);
    if (theirs === ours || (!theirs && hasExpired({ key: handle, at }, reply.expiry))) continue;
    if (isLinePath(handle) && lineCountOf(ours) < lineCountOf(theirs)) continue;
    if (handle.startsWith("sessions/") && !sendsSessions) continue;
    if (mayWrite(limits, isGlobalHandle(handle))) toSend.push([handle, theirs ?? ""]);
    else if (!isGlobalHandle(handle) || !limits.withoutGlobal) refused++;
  }
  return { toReceive, toSend, refused };
}

/**
 * Scales a batch's size by how long the batch took, so that the next batch ends before the
 * deadline.
 */
function nextBatchBytes(lastBytes: number, startedAt: number, deadline: Deadline): number {
  const now = performance.now();
  const targetMs = Math.min(BATCH_TARGET_MS, (deadline - now) * 0.7);
  const bytes = Math.round(lastBytes * Math.min(4, targetMs / (now - startedAt)));
  return Math.min(MAX_BATCH_BYTES, Math.max(MIN_BATCH_BYTES, bytes));
}

/**
 * Syncs until both sides match or the deadline passes. Each batch is stored as it arrives and
 * `progress` is kept up to date, so a broken connection or a timeout loses no finished work.
 */
export async function syncAsClient(
  client: SyncClient,
  send: (request: SyncRequest) => Promise<SyncReply>,
  progress: SyncProgress,
): Promise<void> {
  const { sessions, global, outcome, deadline } = client;
  const call = async (fields: Partial<SyncRequest>): Promise<SyncReply> => {
    const reply = await send(
      { sessions, global, transfers: [], wanted: [], maxBytes: 0, ...fields },
    );
    const total = progress.serverOutcome;
    total.changes = total.changes.concat(reply.outcome.changes);
    total.conflicts = total.conflicts.concat(reply.outcome.conflicts);
    total.leftBehind = total.leftBehind.concat(reply.outcome.leftBehind);
    return reply;
  };
  // Attempt each difference only once. Otherwise an item that one side declines would be retried
  // forever.
  const attempted = new Set<string>();
  let maxBytes = FIRST_BATCH_BYTES;
  let firstCallOnly: Partial<SyncRequest> = {
    agreement: client.agreement,
    sharedBefore: client.hasSentPersonal
      ? await withReplicas(client, (replicas) => replicas.flatMap(versionsPersonalByKind))
      : undefined,
  };
  while (!isPast(deadline)) {
    const inventory = await withReplicas(client, inventoryOf);
    const bucketFingerprints = bucketFingerprintsOf(inventory);
    const listed = await call({ bucketFingerprints, ...firstCallOnly });
    firstCallOnly = {};
    const differences = findDifferences(client, inventory, listed);
    const theirs = new Map(listed.listing.map(([handle, fingerprint]) => [handle, fingerprint]));
    const notYetAttempted = (direction: "toReceive" | "toSend"): TransferQueue =>
      differences[direction].filter(([handle]) => {
        const ours = inventory.get(handle)?.fingerprint;
        const attempt = [direction, handle, ours, theirs.get(handle)].join();
        return !attempted.has(attempt) && attempted.add(attempt);
      });
    const toReceive = notYetAttempted("toReceive");
    const toSend = notYetAttempted("toSend");
    progress.refused = differences.refused;
    progress.behind = toReceive.length;
    progress.ahead = toSend.length;
    if (toReceive.length + toSend.length === 0) return;
    while (toReceive.length + toSend.length > 0 && !isPast(deadline)) {
      const startedAt = performance.now();
      const { transfers, consumed } = toSend.length > 0
        ? await withReplicas(
          client,
          (replicas) => packBatch(inventoryOf(replicas), toSend, maxBytes, outcome),
        )
        : { transfers: [], consumed: 0 };
      const wanted = toReceive.slice(0, Math.ceil(maxBytes / TRANSFER_OVERHEAD_BYTES / 2));
      const reply = await call({ transfers, wanted, maxBytes });
      toSend.splice(0, consumed);
      progress.ahead = toSend.length;
      if (reply.transfers.length > 0) {
        await withReplicas(client, (replicas) => storeTransfers(replicas, reply.transfers));
      }
      toReceive.splice(0, Math.max(1, reply.answered));
      progress.behind = toReceive.length;
      maxBytes = nextBatchBytes(maxBytes, startedAt, deadline);
    }
  }
}
