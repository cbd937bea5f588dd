/** Reading a file for what a merge has to know of it: whether it may travel, and how soon. */
import { describeError } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { identityOf, updatedOf, versionOf } from "../../vault/lineage.ts";
import {
  type Address,
  isOpen,
  isPersonal,
  recordId,
  SEVERITIES,
} from "../../vault/records/record.ts";
import { parseRecord } from "../../vault/records/parsing.ts";
import { tombstoneName } from "../../vault/tombstones.ts";
import type { Expiry, Note } from "./vault.ts";
import { fingerprintOfLines, lastTimeIn, missingLines, wholeLines } from "./lines.ts";

/** Above any time, so that a rank is a tier first and a time second. */
const TIER = 1e14;

/** Purges go first, then open records by severity, closed ones, logs, and sessions last. */
export const PURGE_RANK = 20 * TIER;

export async function noteOnRecord(
  address: Address,
  bytes: Uint8Array,
  stamp: string,
): Promise<Note> {
  const key = tombstoneName(recordId(address));
  const version = versionOf(bytes);
  const note = { stamp, key, version, updated: updatedOf(bytes), rank: 0, size: bytes.length };
  if (bytes.length > LIMITS.recordFile) {
    return { ...note, problem: `it is larger than ${LIMITS.recordFile} bytes` };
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
    const who = isPersonal({ kind, shared }) ? "personal" : "shared";
    const sharing = shared === undefined ? `${who} by kind` as const : who;
    return { ...note, rank: tier * TIER + updated, at, sharing, identity: identityOf(bytes) };
  } catch (error) {
    return { ...note, problem: `it does not parse: ${describeError(error)}` };
  }
}

export function noteOnLines(path: string, bytes: Uint8Array, stamp: string): Note {
  const lines = missingLines([], wholeLines(bytes));
  const at = path.startsWith("sessions/") ? lastTimeIn(lines) : undefined;
  const rank = at ?? TIER;
  return { stamp, key: path, version: fingerprintOfLines(lines), rank, size: bytes.length, at };
}

/** Whether a side would only delete this again, and so does not take it in. */
export function hasExpired({ key, at }: Pick<Note, "key" | "at">, expiry?: Expiry): boolean {
  if (at === undefined || !expiry) return false;
  return at < (key.startsWith("sessions/") ? expiry.session : expiry.scratch);
}
