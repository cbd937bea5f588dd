/** One run of a hook: what its handler is given, and the steps that handlers share. */
import type { ModelText } from "../brief/items.ts";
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
  /** When it began. */
  at: number;
  /** Saved when the hook ends. Its delivery part changes only through `advanceDelivery`. */
  state: SessionState;
  /** Saves the state now, and says whether it could. Unset for a hook that names no session. */
  saveState?(): boolean;
  /** What the model is due now. */
  due?: DeliveryStep["due"];
  /** What the journal will say. */
  report: JournalEntry;
  /** Whether the reply reaches the model. */
  replyReachesModel: boolean;
  /** Set for doctor's replay, which must leave no trace. */
  dryRun: boolean;
  /** Something lasting that the user should hear about. */
  warning?: string;
}

/** Runs a step whose failure must not stop the others. The failure goes to the journal. */
export async function orJournal<T>(
  run: HookRun,
  step: () => T | Promise<T>,
): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    run.report.error ??= describeError(error);
    if (!run.memory.keptHere) run.warning = describeError(error);
    return undefined;
  }
}

export function advanceDelivery(run: HookRun, event: DeliveryEvent): DeliveryStep {
  const step = nextDelivery(run.state, event, run.dialect);
  Object.assign(run.state, step.state);
  return step;
}

/** The text, noted as shown to this session's model. */
export function tell(run: HookRun, told?: ModelText, beforeEdit?: boolean): string | undefined {
  if (told) advanceDelivery(run, { type: "shown", keys: told.ids.map(shownKeyOf), beforeEdit });
  return told?.text || undefined;
}
