/** `HookRun`, the argument of every hook handler, and the helpers that handlers share. */
import type { ModelText } from "../brief/record_line.ts";
import { shownKeyOf } from "../brief/reminders.ts";
import type { Context } from "../home/context.ts";
import type { JournalEntry } from "../home/journal.ts";
import type { Dialect, HookEvent, HookInput } from "../hosts/shared/hooks/dialect.ts";
import type { HookHost } from "../hosts/host.ts";
import type { Project } from "../projects/projects.ts";
import type { Memory } from "../operations/routing/memory.ts";
import { describeError } from "../system/errors.ts";
import { type DeliveryEvent, type DeliveryStep, nextDelivery } from "./delivery.ts";
import type { SessionState } from "./session_state.ts";

export interface HookRun {
  context: Context;
  memory: Memory;
  event: HookEvent;
  host: HookHost;
  dialect: Dialect;
  input: HookInput;
  project: Project;
  /** When the hook began. */
  at: number;
  /**
   * Saved when the hook ends. Use `advanceDelivery` to change what the model counts as having seen.
   */
  state: SessionState;
  /**
   * Saves the state immediately, and returns whether that succeeded. Absent in a dry run or without
   * a session id.
   */
  saveState?(): boolean;
  /**
   * Which kind of brief (the opening summary of the project's memory) the model needs now, if any.
   */
  due?: DeliveryStep["due"];
  /** The journal entry that is written when the hook ends. */
  journalEntry: JournalEntry;
  /** Whether the host passes this hook's output on to the model. Some events ignore the output. */
  replyReachesModel: boolean;
  /** Set when `carryover doctor` simulates a hook, which must not change anything. */
  dryRun: boolean;
  /** A problem to show the user, because memory will stay out of date until the user fixes it. */
  warning?: string;
}

/**
 * Runs a step whose failure must not stop the hook. On failure, logs the error in the journal entry
 * and returns undefined.
 */
export async function tryOrLog<T>(
  run: HookRun,
  step: () => T | Promise<T>,
): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    run.journalEntry.error ??= describeError(error);
    // In remote mode a failure leaves the model without memory, since there is no local vault.
    if (!run.memory.hasLocalVault) run.warning = describeError(error);
    return undefined;
  }
}

/** Updates the session's record of what the model has seen and still needs (see `delivery.ts`). */
export function advanceDelivery(run: HookRun, event: DeliveryEvent): DeliveryStep {
  const step = nextDelivery(run.state, event, run.dialect);
  Object.assign(run.state, step.state);
  return step;
}

/**
 * Marks the records in `modelText` as shown to this session's model, and returns the text to send.
 */
export function markShownAndGetText(
  run: HookRun,
  modelText?: ModelText,
  beforeEdit?: boolean,
): string | undefined {
  if (modelText) {
    advanceDelivery(run, { type: "shown", keys: modelText.ids.map(shownKeyOf), beforeEdit });
  }
  return modelText?.text || undefined;
}
