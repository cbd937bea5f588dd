/** The hook at the end of a session: captures the remaining turns and stores an `end` entry. */
import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { randomId } from "../../system/hash.ts";
import { PROVISIONAL_PREFIX } from "../../vault/sessions/provisional.ts";
import { captureSession, storeOrHold } from "../capture_session.ts";
import type { HookRun } from "../hook_run.ts";
import { pickUpAfterHook } from "../host_memory.ts";

export async function sessionEnd(run: HookRun): Promise<HookOutput> {
  const at = run.context.env.now();
  const queued = await captureSession(run, at);
  if (queued) {
    await storeOrHold(run, queued, [{ id: PROVISIONAL_PREFIX + randomId(), at, type: "end" }]);
  }
  await pickUpAfterHook(run);
  return {};
}
