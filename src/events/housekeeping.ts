/**
 * Housekeeping after a hook's own work: rebuilds the prefilter and deletes expired state. A later
 * hook retries what fails.
 */
import { type Context, withTimeLimit } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import type { HookEvent } from "../hosts/shared/hooks/dialect.ts";
import { modifiedAt, statOf } from "../system/files.ts";
import { DAY } from "../system/time.ts";
import { invalidateListsOfOtherVersion, rebuildStaleLists } from "./prefilter/refresh.ts";

const PRUNING_TIMEOUT_MS = 60;
/**
 * Pruning is rare: a full pass slows one hook for every few hundred files, and most files are kept
 * for a month.
 */
const PRUNING_INTERVAL_MS = 7 * DAY;
const PRUNING_EVENTS: HookEvent[] = ["session-start", "stop", "session-end"];

/**
 * Whether a pass is unfinished or due. Between passes the progress file is empty, and its mtime is
 * the end of the last pass.
 */
function isPruningDue({ env }: Context): boolean {
  const info = statOf(statePath(env, "pruningProgress"));
  return info?.size !== 0 || Math.abs(env.now() - modifiedAt(info)) > PRUNING_INTERVAL_MS;
}

export async function runHousekeeping(context: Context, event: HookEvent): Promise<void> {
  if (event === "session-start") invalidateListsOfOtherVersion(context);
  await rebuildStaleLists(context);
  if (PRUNING_EVENTS.includes(event) && isPruningDue(context)) {
    const { runPruningStep } = await import("../home/prune.ts");
    await runPruningStep(withTimeLimit(context, PRUNING_TIMEOUT_MS)).catch(() => {});
  }
}
