import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { captureSession } from "../capture_session.ts";
import type { HookRun } from "../hook_run.ts";

/** Says nothing: any output would join the summariser's instructions, or hold the compaction up. */
export async function preCompact(run: HookRun): Promise<HookOutput> {
  await captureSession(run);
  return {};
}
