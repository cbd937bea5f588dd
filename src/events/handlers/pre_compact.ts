/** The hook before the host compacts the conversation: captures the session. */
import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { captureSession } from "../capture_session.ts";
import type { HookRun } from "../hook_run.ts";

/**
 * Returns no output: output would be added to the summariser's instructions, or would block the
 * compaction.
 */
export async function preCompact(run: HookRun): Promise<HookOutput> {
  await captureSession(run);
  return {};
}
