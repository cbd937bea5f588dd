/**
 * Rebuilds the record caches and the prefilter's word lists after records change, so that the next
 * hook need not.
 */
import type { Context } from "../../home/context.ts";
import { raceDeadline, within } from "../../system/deadline.ts";
import { CLOCK_TICK } from "../../system/files.ts";
import { listRecords } from "../../vault/records/listing.ts";
import { writeTriggers } from "./word_lists.ts";

export async function prepareForHooks(context: Context, owner: string): Promise<void> {
  if (context.isHook) return;
  // Sleep for one file system clock tick: caches do not trust an mtime that a second change could
  // share.
  await raceDeadline(new Promise(() => {}), within(CLOCK_TICK + 1));
  await listRecords(context, owner, { bestFor: [] });
  await writeTriggers(context);
}
