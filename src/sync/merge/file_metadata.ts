/**
 * Extracts the metadata that a merge needs from a file: whether it may be synced, and its priority.
 */
import { describeError } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { recordIdentityOf, updatedOf, versionOf } from "../../vault/lineage.ts";
import {
  isOpen,
  isPersonal,
  type RecordAddress,
  recordId,
  SEVERITIES,
} from "../../vault/records/record.ts";
import { parseRecord } from "../../vault/records/parsing.ts";
import { hashedRecordKey } from "../../vault/tombstones.ts";
import type { Expiry, FileMetadata } from "./vault.ts";
import { completeLines, fingerprintOfLines, lastTimeIn, missingLines } from "./lines.ts";

/** Larger than any timestamp, so that `tier * TIER_SIZE + time` sorts by tier and then by time. */
const TIER_SIZE = 1e14;

/**
 * The highest rank. After purges come open records by severity, closed records, logs and sessions.
 */
export const PURGE_RANK = 20 * TIER_SIZE;

export async function recordMetadata(
  address: RecordAddress,
  bytes: Uint8Array,
  stamp: string,
): Promise<FileMetadata> {
  const key = hashedRecordKey(recordId(address));
  const version = versionOf(bytes);
  const metadata = { stamp, key, version, updated: updatedOf(bytes), rank: 0, size: bytes.length };
  if (bytes.length > LIMITS.recordFile) {
    return { ...metadata, problem: `it is larger than ${LIMITS.recordFile} bytes` };
  }
  try {
    const { kind, status, severity, updated, shared, doubts = [] } = await parseRecord(
      decodeStrictly(bytes, "it"),
      address,
      0,
    );
    const tier = isOpen(status)
      ? 3 + 2 * SEVERITIES.indexOf(severity) + Number(kind === "trap")
      : 2;
    const at = kind === "scratch" && doubts.length === 0 && updated > 0 ? updated : undefined;
    const visibility = isPersonal({ kind, shared }) ? "personal" : "shared";
    const sharing = shared === undefined ? `${visibility} by kind` as const : visibility;
    return {
      ...metadata,
      rank: tier * TIER_SIZE + updated,
      at,
      sharing,
      identity: recordIdentityOf(bytes),
    };
  } catch (error) {
    return { ...metadata, problem: `it does not parse: ${describeError(error)}` };
  }
}

export function lineFileMetadata(path: string, bytes: Uint8Array, stamp: string): FileMetadata {
  const lines = missingLines([], completeLines(bytes));
  const at = path.startsWith("sessions/") ? lastTimeIn(lines) : undefined;
  const rank = at ?? TIER_SIZE;
  return { stamp, key: path, version: fingerprintOfLines(lines), rank, size: bytes.length, at };
}

/** Whether an item is so old that the receiver would delete it again, and so does not accept it. */
export function hasExpired(
  { key, at }: Pick<FileMetadata, "key" | "at">,
  expiry?: Expiry,
): boolean {
  if (at === undefined || !expiry) return false;
  return at < (key.startsWith("sessions/") ? expiry.session : expiry.scratch);
}
