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
  /** Saved when the hook ends. Change the `DeliveryState` fields only through `advanceDelivery`. */
  state: SessionState;
  /**
   * Saves the state immediately, and returns whether that succeeded. Absent in a dry run or without
   * a session id.
   */
  saveState?(): boolean;
  /** Which kind of brief must be sent to the model now, if any. */
  due?: DeliveryStep["due"];
  /** The journal entry that is written when the hook ends. */
  report: JournalEntry;
  /** Whether the reply reaches the model. */
  replyReachesModel: boolean;
  /** Set when `carryover doctor` simulates a hook, which must not change anything. */
  dryRun: boolean;
  /** A persistent problem to report to the user. */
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
    run.report.error ??= describeError(error);
    if (!run.memory.hasLocalVault) run.warning = describeError(error);
    return undefined;
  }
}

/** Applies an event to the session's delivery state (see `delivery.ts`). */
export function advanceDelivery(run: HookRun, event: DeliveryEvent): DeliveryStep {
  const step = nextDelivery(run.state, event, run.dialect);
  Object.assign(run.state, step.state);
  return step;
}

/**
 * Marks the records in `modelText` as shown to this session's model, and returns the text to send.
 */
export function showToModel(
  run: HookRun,
  modelText?: ModelText,
  beforeEdit?: boolean,
): string | undefined {
  if (modelText) {
    advanceDelivery(run, { type: "shown", keys: modelText.ids.map(shownKeyOf), beforeEdit });
  }
  return modelText?.text || undefined;
}
