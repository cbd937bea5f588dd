import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { removeFile } from "../../system/files.ts";
import { statePath } from "../../home/state.ts";

/**
 * Comes after any change to what `events/prefilter/word_lists.ts` reads. The bridge then starts the executable
 * for the next tool call, and that writes the triggers again.
 */
export function dropTriggers(env: Environment): void {
  attempt(() => removeFile(statePath(env, "triggersValid")));
}
