import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { removeFile } from "../../system/files.ts";
import { statePath } from "../../home/state.ts";

/**
 * Marks the prefilter's word lists as out of date. Call this after any change to the data that
 * `word_lists.ts` reads. The bridge then starts the executable for the next tool call, and the
 * executable rebuilds the lists.
 */
export function invalidatePrefilter(env: Environment): void {
  attempt(() => removeFile(statePath(env, "prefilterValid")));
}
