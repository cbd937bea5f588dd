/**
 * Shows the traps (recorded pitfalls) that match a shell command, before or after the command runs.
 * Before it runs, a `stop` trap refuses the command once.
 */
import type { HookOutput } from "../hosts/shared/hooks/dialect.ts";
import { LIMITS } from "../system/limits.ts";
import { type HookRun, markShownAndGetText } from "./hook_run.ts";
import { commandTrapsOperation } from "../operations/hook_operations.ts";

const STOPPED_MESSAGE = "carryover stopped this command, which has not run.";
const RETRY_ADVICE = "If the command is still right, run it again: it is stopped only once.";
const UNSAVED_STATE_ADVICE =
  "Running it again will not help: carryover could not record this stop, so it " +
  "will stop every attempt. If the command is still right, ask the user to run it, or to check " +
  "whether carryover's folder is read-only or its disk is full.";

export async function commandTraps(run: HookRun, commandLine: string): Promise<HookOutput> {
  const { project, state, dialect, event, memory, replyReachesModel } = run;
  const mayStop = event === "pre-tool" && !!dialect.canRefuseCommand;
  if (!mayStop && !replyReachesModel) return {};
  const command = memory.hasLocalVault
    ? commandLine
    : (await import("../capture/storable.ts")).storableText(commandLine, LIMITS.message);
  const request = {
    command,
    shell: run.input.tool?.shell,
    had: state.beforeEdit ?? [],
    mayStop,
    stopsOnly: !replyReachesModel,
    superprojects: project.checkout?.superprojects,
  };
  const traps = await memory.run(commandTrapsOperation, project, request);
  const text = markShownAndGetText(run, traps, true);
  if (!traps.refuses) return { forModel: text };
  // A second attempt is only allowed if the saved session state shows that the first was stopped.
  return {
    refusal: `${STOPPED_MESSAGE} ${
      run.saveState?.() ? RETRY_ADVICE : UNSAVED_STATE_ADVICE
    } ${text}`,
  };
}
