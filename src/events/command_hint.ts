/**
 * Returns a hint for the model when a shell command fails with an error that earlier sessions also
 * had.
 */
import {
  commandFolder,
  MAX_COMMAND_BYTES,
  MAX_ERROR_BYTES,
  storable,
} from "../capture/storable.ts";
import { judge, readCommandLine } from "../text/commands/shell_work.ts";
import { type HookRun, showToModel } from "./hook_run.ts";
import { failureHint } from "../operations/hook_operations.ts";

export async function commandHint(run: HookRun): Promise<string | undefined> {
  const { project, state, input: { tool, cwd } } = run;
  const { jobs, endsInLookUp } = readCommandLine(tool?.command ?? "");
  if (!tool?.command || jobs.length === 0 || tool.result.cancelled) return undefined;
  const { outcome, unfinished, output = "" } = tool.result;
  // An unfinished command is treated like a piped one: only an unmistakable error line counts as
  // failure.
  const masks = jobs.some(({ step }) => step.masked) || unfinished;
  // If the host hides the exit status, assume failure. Only a known error line gets a hint anyway.
  const passed = outcome !== "failed" && !run.dialect.hidesExitStatus;
  const { error } = judge({ masks, endsInLookUp }, passed, output);
  if (!error) return undefined;
  const top = project.checkout?.top;
  const failure = {
    // Clean these as for storage, so that they match stored errors and no secret is sent to a
    // server.
    command: storable(tool.command, MAX_COMMAND_BYTES),
    error: storable(error, MAX_ERROR_BYTES),
    top,
    folder: commandFolder(tool.cwd, cwd, top),
  };
  return showToModel(
    run,
    await run.memory.run(failureHint, project, { ...failure, had: state.shown }),
  );
}
