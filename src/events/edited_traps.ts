/**
 * Keeps trap reminders current. Their caches detect a new trap file, but not a file that was edited
 * in place.
 */
import { listRecords } from "../vault/records/listing.ts";
import { type HookRun, tryOrLog } from "./hook_run.ts";
import { isPrefilterStale } from "./prefilter/refresh.ts";

/** Refreshes the trap caches if the bridge's prefilter has detected a change. */
export async function refreshEditedTraps(run: HookRun): Promise<void> {
  const { context, project } = run;
  if (!isPrefilterStale(context)) return;
  for (const { id } of [project, ...project.checkout?.superprojects ?? []]) {
    await tryOrLog(run, () => listRecords(context, id, { kinds: ["trap"] }));
  }
}
