/**
 * The hook at the end of an agent's turn: captures the turn and the host's own memory, and may force another turn for a
 * checkpoint.
 */
import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { captureSession, storeBranchChange } from "../capture_session.ts";
import { CHECKPOINT_LINE, claimDueCheckpoint } from "../checkpoint.ts";
import type { HookRun } from "../hook_run.ts";
import { pickUpAfterHook } from "../host_memory.ts";

export async function stop(run: HookRun): Promise<HookOutput> {
  const { context, input, dialect, state } = run;
  await storeBranchChange(run, await captureSession(run));
  await pickUpAfterHook(run);
  // Some hosts set no limit on forced turns, so never force two in a row.
  const mayBlock = context.config.checkpoint === "block" && dialect.canForceTurn &&
    !input.isForcedTurn &&
    !state.blocked;
  state.blocked = !!mayBlock && claimDueCheckpoint(run);
  return state.blocked ? { forceTurnReason: CHECKPOINT_LINE } : {};
}
