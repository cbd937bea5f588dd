/** After records change, whoever changed them does the work that the next hooks would have to. */
import type { Context } from "../../home/context.ts";
import { raceDeadline, within } from "../../system/deadline.ts";
import { CLOCK_TICK } from "../../system/files.ts";
import { listRecords } from "../../vault/records/listing.ts";
import { writeTriggers } from "./word_lists.ts";

export async function prepareForHooks(context: Context, owner: string): Promise<void> {
  if (context.isHook) return;
  // No cache trusts a file whose time could still be that of a second change.
  await raceDeadline(new Promise(() => {}), within(CLOCK_TICK + 1));
  await listRecords(context, owner, { bestFor: [] });
  await writeTriggers(context);
}
