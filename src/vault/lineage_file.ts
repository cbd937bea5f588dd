/**
 * Reads and updates an owner's lineage file, to record purges, moves and redactions. A caller that
 * updates the file holds the owner's records lock.
 */
import { ownerPath } from "../home/layout.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readBytes, statOf, writeAtomic } from "../system/files.ts";
import { LIMITS } from "../system/limits.ts";
import { LINEAGE_FILE, type Lineages, parseLineages, serialiseLineages } from "./lineage.ts";
import type { RecordTexts } from "./lineage_changes.ts";
import { recordPath } from "./records/files.ts";
import { listVersions } from "./records/history.ts";
import { type RecordAddress, recordId } from "./records/record.ts";
import { hashedRecordKey } from "./tombstones.ts";

export const lineageKeyOf = (address: RecordAddress): string => hashedRecordKey(recordId(address));

export function readLineages(env: Environment, owner: string): Lineages {
  return parseLineages(readBytes(ownerPath(env, owner, LINEAGE_FILE)));
}

export function changeLineages<T>(
  env: Environment,
  owner: string,
  change: (all: Lineages) => T,
): T {
  const lineages = readLineages(env, owner);
  const result = change(lineages);
  writeAtomic(ownerPath(env, owner, LINEAGE_FILE), serialiseLineages(lineages), { durable: true });
  return result;
}

/**
 * Reads a record's current and earlier versions. Unreadable files are skipped: they cannot have
 * been synced from here.
 */
export function readRecordTexts(env: Environment, address: RecordAddress): RecordTexts {
  const path = recordPath(env, address);
  const isWithinLimit = (statOf(path)?.size ?? 0) <= LIMITS.syncedFile;
  return {
    current: isWithinLimit ? attempt(() => readBytes(path)) : undefined,
    earlier: attempt(() => listVersions(env, address))?.map(({ bytes }) => bytes) ?? [],
  };
}
