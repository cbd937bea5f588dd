import { ownerPath } from "../home/layout.ts";
import type { Environment } from "../system/environment.ts";
import { writeAtomic } from "../system/files.ts";
import { digest } from "../system/hash.ts";

/** What every tombstone reads. Which versions it stands for is in the owner's lineage. */
export const TOMBSTONE = "purged\n";

/** A tombstone is named by a hash, so that it does not repeat the title of what was purged. */
export function tombstoneName(id: string): string {
  return digest(id, 32);
}

export function tombstonePath(env: Environment, owner: string, id: string): string {
  return ownerPath(env, owner, "tombstones", tombstoneName(id));
}

export function writeTombstoneNamed(env: Environment, owner: string, name: string): void {
  writeAtomic(ownerPath(env, owner, "tombstones", name), TOMBSTONE, { durable: true });
}

export function writeTombstone(env: Environment, owner: string, id: string): void {
  writeTombstoneNamed(env, owner, tombstoneName(id));
}
