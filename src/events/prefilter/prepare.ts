/**
 * Rebuilds the record caches and the prefilter's word lists after records change, so that the next
 * hook need not.
 */
import type { Context } from "../../home/context.ts";
import { deadlineIn, raceDeadline } from "../../system/deadline.ts";
import { CLOCK_TICK_MS } from "../../system/files.ts";
import { listRecords } from "../../vault/records/listing.ts";
import { writeWordLists } from "./word_lists.ts";

export async function prepareForHooks(context: Context, owner: string): Promise<void> {
  if (context.isHook) return;
  // Sleep for one file system clock tick: caches do not trust an mtime that a second change could
  // share.
  await raceDeadline(new Promise(() => {}), deadlineIn(CLOCK_TICK_MS + 1));
  await listRecords(context, owner, { bestFor: [] });
  await writeWordLists(context);
}
