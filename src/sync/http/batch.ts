/** Choosing the transfers for one message. Sizes are counted before base64, which adds a third. */
import { LIMITS } from "../../system/limits.ts";
import type { MergeOutcome } from "../merge/outcome.ts";
import { readTransfer, type Transfer } from "../merge/outgoing.ts";
import { type Inventory, isGlobalHandle } from "./inventory.ts";
import type { ScopedTransfer } from "./wire.ts";

/**
 * Items to transfer, each with the receiver's fingerprint, or "" if the receiver lacks the item.
 */
export type TransferQueue = [handle: string, fingerprint: string][];

export interface Batch {
  transfers: ScopedTransfer[];
  /** How many entries at the start of the queue were packed, skipped or refused. */
  consumed: number;
}

export const MIN_BATCH_BYTES = 4 * 1024;
export const MAX_BATCH_BYTES = 2 * 1024 * 1024;
/**
 * In base64 this fills 4/9 of a request, which leaves room for the lineage and the wanted items.
 */
export const MAX_TRANSFER_BYTES = LIMITS.httpBody / 3 | 0;
/** About how many bytes a transfer's key, path and lineage take. */
export const TRANSFER_OVERHEAD_BYTES = 200;

const sizeOf = ({ bytes }: Transfer): number => (bytes?.length ?? 0) + TRANSFER_OVERHEAD_BYTES;

/** Reads items from the start of a queue, up to about `maxBytes`. The first item may be larger. */
export async function packBatch(
  inventory: Inventory,
  queue: TransferQueue,
  maxBytes: number,
  outcome: MergeOutcome,
): Promise<Batch> {
  const transfers: ScopedTransfer[] = [];
  let bytesLeft = maxBytes;
  let consumed = 0;
  for (const [handle, theirFingerprint] of queue) {
    const item = inventory.get(handle);
    const transfer = item && item.fingerprint !== theirFingerprint &&
      await readTransfer(item.state, item.key, theirFingerprint, bytesLeft);
    if (transfer && sizeOf(transfer) > MAX_TRANSFER_BYTES) {
      const problem = `it differs in more than ${MAX_TRANSFER_BYTES} bytes: use sync --bundle`;
      outcome.leftBehind.push({ path: transfer.path ?? handle, problem });
    } else if (transfer) {
      if (transfers.length > 0 && sizeOf(transfer) > Math.max(bytesLeft, MIN_BATCH_BYTES)) break;
      transfers.push({ ...transfer, global: isGlobalHandle(handle) });
      bytesLeft -= sizeOf(transfer);
    }
    consumed++;
    if (bytesLeft <= 0) break;
  }
  return { transfers, consumed };
}
