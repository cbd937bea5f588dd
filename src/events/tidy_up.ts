/** Housekeeping that a hook does after its own work, when some is due. What fails is tried again. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import type { HookEvent } from "../hosts/shared/hooks/dialect.ts";
import { modifiedAt, statOf } from "../system/files.ts";
import { DAY } from "../system/time.ts";
import { invalidateListsOfOtherVersion, rebuildStaleLists } from "./prefilter/refresh.ts";

const PRUNING_TIME = 60;
/** A round slows a hook for every few hundred files, and most of those are kept for a month. */
const BETWEEN_ROUNDS = 7 * DAY;
const PRUNES_AT: HookEvent[] = ["session-start", "stop", "session-end"];

/** The file is empty between rounds, and dated when the last one ended. */
function isPruningDue({ env }: Context): boolean {
  const info = statOf(statePath(env, "pruning"));
  return info?.size !== 0 || Math.abs(env.now() - modifiedAt(info)) > BETWEEN_ROUNDS;
}

export async function tidyUp(context: Context, event: HookEvent): Promise<void> {
  if (event === "session-start") invalidateListsOfOtherVersion(context);
  await rebuildStaleLists(context);
  if (PRUNES_AT.includes(event) && isPruningDue(context)) {
    const { pruneSome } = await import("../home/prune.ts");
    await pruneSome(withTimeLimit(context, PRUNING_TIME)).catch(() => {});
  }
}
