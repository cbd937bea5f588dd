/**
 * Releases up to 0.2.0 had no personal records: sync and the server gave every preference and
 * scratch note to everybody. A record that other people already have stays visible to them.
 */
import { ownerPath } from "../home/layout.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readBytes } from "../system/files.ts";
import { LINEAGE_FILE, type Lineages, parseLineages, recordIdentityOf } from "../vault/lineage.ts";
import { recordPath } from "../vault/records/files.ts";
import { type RecordAddress, recordId } from "../vault/records/record.ts";
import { hashedRecordKey } from "../vault/tombstones.ts";

/**
 * Returns a test of whether a record's current version was synced with other people. Each owner's
 * lineages are read once.
 */
export function sharedBeforeTest(env: Environment): (address: RecordAddress) => boolean {
  const lineages = new Map<string, Lineages>();
  return (address) => {
    const { owner } = address;
    if (!lineages.has(owner)) {
      lineages.set(owner, parseLineages(readBytes(ownerPath(env, owner, LINEAGE_FILE))));
    }
    const shared = lineages.get(owner)?.get(hashedRecordKey(recordId(address)))?.shared;
    const bytes = shared && attempt(() => readBytes(recordPath(env, address)));
    return !!bytes && recordIdentityOf(bytes) === shared;
  };
}
