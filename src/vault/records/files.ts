/** Reading records from their files. */
import { ownerPath } from "../../home/layout.ts";
import type { Environment } from "../../system/environment.ts";
import { modifiedAt, statOf } from "../../system/files.ts";
import { LIMITS } from "../../system/limits.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { parseRecord } from "./parsing.ts";
import { fileOf, type MemoryRecord, type RecordAddress } from "./record.ts";

export function recordPath(env: Environment, { owner, kind, slug }: RecordAddress): string {
  return ownerPath(env, owner, "records", kind, fileOf(slug));
}

/**
 * Reads a record from its file. Returns undefined if there is no file, and throws if it is damaged.
 */
export async function readRecord(
  env: Environment,
  address: RecordAddress,
  info = statOf(recordPath(env, address)),
): Promise<MemoryRecord | undefined> {
  if (!info) return undefined;
  if (!info.isFile) throw new Error("not a regular file");
  if (info.size > LIMITS.recordFile) throw new Error(`larger than ${LIMITS.recordFile} bytes`);
  const text = decodeStrictly(Deno.readFileSync(recordPath(env, address)), "the file");
  const record = await parseRecord(text, address, modifiedAt(info));
  // A submodule's git knows nothing about its parent's branches, so `savedOn` is dropped.
  return address.parent ? { ...record, parent: address.parent, savedOn: undefined } : record;
}

/** Reads records from their files, skipping missing and damaged files. */
export async function readRecords(
  env: Environment,
  addresses: RecordAddress[],
): Promise<MemoryRecord[]> {
  const records: MemoryRecord[] = [];
  for (const address of addresses) {
    const record = await readRecord(env, address).catch(() => undefined);
    if (record) records.push(record);
  }
  return records;
}
