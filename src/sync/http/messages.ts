/**
 * The messages of a sync over HTTP, which hybrid mode uses. `client.ts` and `server.ts` are its
 * halves.
 *
 * 1. Each side sorts its items into buckets, and the client sends a fingerprint of each bucket.
 * 2. The server lists its items in the buckets that differ.
 * 3. The client sends and requests the items that differ, in batches, most important first.
 * 4. The client starts again, until a listing leaves nothing to do.
 *
 * Neither side keeps state about the other, so a lost reply or a restored backup needs no repair.
 */
import type * as z from "zod/mini";
import type { MergeOutcome } from "../merge/outcome.ts";
import type { Expiry } from "../merge/vault.ts";
import type { ListedItem } from "./inventory.ts";
import type { SYNC_REQUEST } from "./request_schema.ts";
import type { ScopedTransfer } from "./wire.ts";

export type SyncRequest = z.output<typeof SYNC_REQUEST>;

export interface SyncReply {
  /** The buckets whose fingerprints differ. */
  buckets: number[];
  /** The server's items in those buckets, most important first. */
  listing: ListedItem[];
  transfers: ScopedTransfer[];
  /** How many of the wanted items the server dealt with. The client asks for the others again. */
  answered: number;
  /** What the call did on the server. */
  outcome: MergeOutcome;
  expiry?: Expiry;
  limits: TokenLimits;
}

/** A message as JSON, in which each transfer is what `toWire` gives. */
export type OnWire<Message> = Omit<Message, "transfers"> & { transfers: unknown[] };

/** The limits that a client's token sets inside a project that the token allows. */
export interface TokenLimits {
  readOnly?: boolean;
  withoutGlobal?: boolean;
  /** The server names this author in whatever the client writes. */
  author?: string;
}

export function mayWrite(limits: TokenLimits, global: boolean | undefined): boolean {
  return !limits.readOnly && !(global && limits.withoutGlobal);
}
