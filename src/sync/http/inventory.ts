/** All the items of one end of a sync, and the buckets by which two ends compare them cheaply. */
import { GLOBAL } from "../../home/layout.ts";
import { checksum } from "../../system/hash.ts";
import { isLinePath } from "../merge/files.ts";
import type { FolderState } from "../merge/folder_state.ts";
import { listItems, type SyncItem } from "../merge/outgoing.ts";

/**
 * Items by handle, each with the folder that holds it. A handle is an item's short name in
 * messages: the path of a session or a log, or else the start of the key, with `g:` in front for a
 * global item.
 */
export type Inventory = Map<string, SyncItem & { state: FolderState }>;

/** An item in a listing. `at` is its last change, and is given only for an item that can expire. */
export type ListedItem = [handle: string, fingerprint: string, at?: number];

export const BUCKET_COUNT = 64;
/** A larger record is listed last, so that it delays nothing if it never fits in the time. */
const LARGE_RECORD_BYTES = 64 * 1024;

export const isGlobalHandle = (handle: string): boolean => handle.startsWith("g:");

const bucketOf = (handle: string): number =>
  parseInt(checksum(handle).slice(-4), 16) % BUCKET_COUNT;

export function inventoryOf(states: FolderState[]): Inventory {
  const inventory: Inventory = new Map();
  for (const state of states) {
    for (const item of listItems(state)) {
      const name = isLinePath(item.key) ? item.key : item.key.slice(0, 16);
      inventory.set(state.owner === GLOBAL ? `g:${name}` : name, { ...item, state });
    }
  }
  return inventory;
}

/**
 * A bucket's fingerprint is the sum of its items' hashes, so the order of the items does not
 * matter.
 */
export function bucketFingerprintsOf(inventory: Inventory): string[] {
  const sums = new Array<number>(BUCKET_COUNT).fill(0);
  for (const [handle, { fingerprint }] of inventory) {
    const bucket = bucketOf(handle);
    const hash = parseInt(checksum(handle + fingerprint).slice(0, 12), 16);
    sums[bucket] = ((sums[bucket] ?? 0) + hash) % 2 ** 48;
  }
  return sums.map((sum) => sum.toString(36));
}

/** The items in these buckets, most important first. */
export function listItemsInBuckets(inventory: Inventory, buckets: number[]): ListedItem[] {
  const wanted = new Set(buckets);
  const rankOf = ({ key, rank, size }: SyncItem): number =>
    size > LARGE_RECORD_BYTES && !isLinePath(key) ? 0 : rank;
  return [...inventory].filter(([handle]) => wanted.has(bucketOf(handle)))
    .sort(([, a], [, b]) => rankOf(b) - rankOf(a))
    .map(([handle, { fingerprint, at }]) =>
      at === undefined ? [handle, fingerprint] : [handle, fingerprint, at]
    );
}
