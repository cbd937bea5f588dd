/** Reminders come from caches that notice a new trap, but not a trap that was edited in place. */
import { listRecords } from "../vault/records/listing.ts";
import { type HookRun, orJournal } from "./hook_run.ts";
import { isPrefilterStale } from "./prefilter/refresh.ts";

/** Brings those caches up to date when the bridge has seen that something changed. */
export async function noticeEditedTraps(run: HookRun): Promise<void> {
  const { context, project } = run;
  if (!isPrefilterStale(context)) return;
  await orJournal(run, () => listRecords(context, project.id, { kinds: ["trap"] }));
}
