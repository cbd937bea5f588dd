/** Hashes and random ids. */
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { encode } from "./text.ts";

/** Returns the first `length` hex digits of the SHA-256 of `data`. */
export function sha256Hex(data: string | Uint8Array, length = 16): string {
  return bytesToHex(sha256(typeof data === "string" ? encode(data) : data)).slice(0, length);
}

/**
 * Returns a fast 64-bit FNV-style checksum as 16 hex digits. It is not safe against deliberate
 * collisions.
 *
 * The algorithm must never change. Besides serving caches, it makes the ids of stored session
 * entries and of lessons, the names of state files, and the fingerprints that sync compares between
 * machines and releases.
 */
export function checksum(data: string | Uint8Array): string {
  const bytes = typeof data === "string" ? encode(data) : data;
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index] ?? 0;
    low = Math.imul(low ^ byte, 0x01000193);
    high = Math.imul(high ^ byte ^ (high >>> 15), 0x85ebca6b);
  }
  return (high >>> 0).toString(16).padStart(8, "0") + (low >>> 0).toString(16).padStart(8, "0");
}

export function randomId(): string {
  return crypto.randomUUID().replaceAll("-", "").slice(-16);
}
