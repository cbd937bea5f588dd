/** Tombstones are marker files that say that a record or a session was purged. */
import { ownerPath } from "../home/layout.ts";
import type { Environment } from "../system/environment.ts";
import { writeAtomic } from "../system/files.ts";
import { sha256Hex } from "../system/hash.ts";

/** The content of every tombstone. The owner's lineage lists the purged versions. */
export const TOMBSTONE = "purged\n";

/**
 * Returns the name of an id's tombstone, which is also its lineage key. It is a hash, so that it
 * does not reveal the purged title.
 */
export function hashedRecordKey(id: string): string {
  return sha256Hex(id, 32);
}

export function tombstonePath(env: Environment, owner: string, id: string): string {
  return ownerPath(env, owner, "tombstones", hashedRecordKey(id));
}

export function writeTombstoneNamed(env: Environment, owner: string, name: string): void {
  writeAtomic(ownerPath(env, owner, "tombstones", name), TOMBSTONE, { durable: true });
}

export function writeTombstone(env: Environment, owner: string, id: string): void {
  writeTombstoneNamed(env, owner, hashedRecordKey(id));
}
