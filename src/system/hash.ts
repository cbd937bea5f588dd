/** Hashes and random ids. */
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { encode } from "./text.ts";

/** Returns the first `length` hex digits of the SHA-256 of `data`. */
export function sha256Hex(data: string | Uint8Array, length = 16): string {
  return bytesToHex(sha256(typeof data === "string" ? encode(data) : data)).slice(0, length);
}

/** Formats 32 bits as 8 hex digits. This is several times faster than `toString(16)`. */
function hexOf(bits: number): string {
  let hex = "";
  for (let shift = 28; shift >= 0; shift -= 4) hex += "0123456789abcdef"[bits >>> shift & 15];
  return hex;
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
  let low = 0x811c9dc5 | 0;
  let high = 0x9e3779b9 | 0;
  for (let index = 0; index < data.length; index++) {
    const byte = typeof data === "string" ? data.charCodeAt(index) : data[index] ?? 0;
    // An ASCII character is its own byte in UTF-8, so most texts need not be encoded.
    if (byte > 0x7f && typeof data === "string") return checksum(encode(data));
    low = Math.imul(low ^ byte, 0x01000193);
    high = Math.imul(high ^ byte ^ (high >>> 15), 0x85ebca6b);
  }
  return hexOf(high) + hexOf(low);
}

export function randomId(): string {
  return crypto.randomUUID().replaceAll("-", "").slice(-16);
}
