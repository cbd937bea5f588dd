/** What a hook does to keep the prefilter's word lists current. */
import { type Context, withTimeLimit } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { attempt } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import { VERSION } from "../../system/version.ts";
import { dropTriggers } from "./invalidate.ts";

const REBUILD_TIME = 250;

/** Whether the bridge has found the word lists out of date. Remote mode has no lists. */
export function isPrefilterStale({ env, config }: Context): boolean {
  return !!env.variables.CARRYOVER_STALE_TRIGGERS && config.mode !== "remote";
}

/** Another version chose other words, and the bridge misses an upgrade that keeps an old mtime. */
export function invalidateListsOfOtherVersion({ env }: Context): void {
  const version = attempt(() => readText(statePath(env, "triggersValid")));
  if (version !== undefined && version !== VERSION) dropTriggers(env);
}

/** If this fails or runs out of time, the bridge starts the executable again for the next call. */
export async function rebuildStaleLists(context: Context): Promise<void> {
  if (!isPrefilterStale(context)) return;
  const { writeTriggers } = await import("./word_lists.ts");
  await writeTriggers(withTimeLimit(context, REBUILD_TIME)).catch(() => {});
}
