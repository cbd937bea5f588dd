/**
 * A mirror's front matter has the mark `mirrors: <host> <store> <fact> <content>`. The first three
 * words identify the fact. The last is a checksum of what carryover wrote, so that a record which
 * no longer matches its mark is known to have been changed by someone else, even by hand.
 */
import { checksum } from "../system/hash.ts";
import type { MemoryRecord } from "../vault/records/record.ts";

export interface FactSource {
  host: string;
  store: string;
  fact: string;
}

function contentChecksum({ kind, title, body, status, origin }: MemoryRecord): string {
  return checksum(JSON.stringify([kind, title, body, status, origin]));
}

/** Returns the fact that a record follows, if the record is a mirror. */
export function sourceOf({ mirrors }: Pick<MemoryRecord, "mirrors">): FactSource | undefined {
  const [host, store, fact] = mirrors?.split(" ") ?? [];
  return host && store && fact ? { host, store, fact } : undefined;
}

export function withMark(record: MemoryRecord, { host, store, fact }: FactSource): MemoryRecord {
  return { ...record, mirrors: `${host} ${store} ${fact} ${contentChecksum(record)}` };
}

/** Whether a mirror is still as carryover last wrote it. */
export function isUntouched(record: MemoryRecord): boolean {
  return record.mirrors?.split(" ")[3] === contentChecksum(record);
}
