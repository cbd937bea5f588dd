/**
 * Returns a hint for the model when a shell command fails with an error that earlier sessions also
 * had.
 */
import {
  commandFolder,
  MAX_COMMAND_BYTES,
  MAX_ERROR_BYTES,
  storableText,
} from "../capture/storable.ts";
import {
  judgeOutcome,
  judgeUsage,
  outputTraitsOf,
  usageTraitsOf,
} from "../text/commands/outcome.ts";
import { readCommandLine } from "../text/commands/shell.ts";
import { type HookRun, markShownAndGetText } from "./hook_run.ts";
import { failureHintOperation } from "../operations/hook_operations.ts";

export async function commandHint(run: HookRun): Promise<string | undefined> {
  const { project, state, input: { tool, cwd } } = run;
  const line = readCommandLine(tool?.command ?? "", tool?.shell);
  const { jobs, endsInLookUp } = line;
  if (!tool?.command || jobs.length === 0 || tool.result.cancelled) return undefined;
  const { outcome, unfinished, output = "" } = tool.result;
  // An unfinished command is treated like a piped one: only an unmistakable error line counts as
  // failure.
  const masks = jobs.some(({ step }) => step.isStatusHidden) || unfinished;
  // If the host hides the exit status, assume failure. Only a known error line gets a hint anyway.
  const passed = outcome !== "failed" && !run.dialect.hidesExitStatus;
  const usage = judgeUsage(usageTraitsOf(line), passed, output);
  const { error } = usage?.isFromJob
    ? usage
    : judgeOutcome({ masks, endsInLookUp, ...outputTraitsOf(line) }, passed, output);
  if (!error) return undefined;
  const top = project.checkout?.top;
  const failure = {
    // Clean these as for storage, so that they match stored errors and no secret is sent to a
    // server.
    command: storableText(tool.command, MAX_COMMAND_BYTES),
    shell: tool.shell,
    error: storableText(error, MAX_ERROR_BYTES),
    top,
    folder: commandFolder(tool.cwd, cwd, top),
  };
  return markShownAndGetText(
    run,
    await run.memory.run(failureHintOperation, project, { ...failure, had: state.shown }),
  );
}
