/** The steps with which hooks keep the prefilter's word lists (see `word_lists.ts`) up to date. */
import { type Context, withTimeLimit } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { attempt } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import { VERSION } from "../../system/version.ts";
import { invalidatePrefilter } from "./invalidate.ts";

const REBUILD_TIMEOUT_MS = 250;

/** Whether the bridge has found the word lists out of date. Remote mode has no lists. */
export function isPrefilterStale({ env, config }: Context): boolean {
  return !!env.variables.CARRYOVER_STALE_TRIGGERS && config.mode !== "remote";
}

/**
 * Invalidates word lists that another version wrote, because it may have chosen other words. The
 * bridge does not detect an upgrade whose executable has an old mtime.
 */
export function invalidateListsOfOtherVersion({ env }: Context): void {
  const version = attempt(() => readText(statePath(env, "prefilterValid")));
  if (version !== undefined && version !== VERSION) invalidatePrefilter(env);
}

/**
 * Rebuilds the lists if they are stale. After a failure or a timeout, the next tool hook tries
 * again.
 */
export async function rebuildStaleLists(context: Context): Promise<void> {
  if (!isPrefilterStale(context)) return;
  const { writeWordLists } = await import("./word_lists.ts");
  await writeWordLists(withTimeLimit(context, REBUILD_TIMEOUT_MS)).catch(() => {});
}
