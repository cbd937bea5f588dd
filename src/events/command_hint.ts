/** What to say after a shell command, if it failed as earlier ones did. */
import { COMMAND_BYTES, ERROR_BYTES, folderOf, storable } from "../capture/storable.ts";
import { judge, readCommandLine } from "../text/commands/shell_work.ts";
import { type HookRun, tell } from "./hook_run.ts";
import { failureHint } from "../operations/hook_operations.ts";

export async function commandHint(run: HookRun): Promise<string | undefined> {
  const { project, state, input: { tool, cwd } } = run;
  const { jobs, endsInLookUp } = readCommandLine(tool?.command ?? "");
  if (!tool?.command || jobs.length === 0 || tool.result.cancelled) return undefined;
  const { outcome, unfinished, output = "" } = tool.result;
  // Before a command has ended, as behind a pipe, only a sure error line counts.
  const masks = jobs.some(({ step }) => step.masked) || unfinished;
  // Where the host hides the status, only an error line that is already known can get a hint.
  const passed = outcome !== "failed" && !run.dialect.hidesExitStatus;
  const { error } = judge({ masks, endsInLookUp }, passed, output);
  if (!error) return undefined;
  const top = project.checkout?.top;
  const failed = {
    // As they would be stored, so that the error is known again and a server gets no secret.
    command: storable(tool.command, COMMAND_BYTES),
    error: storable(error, ERROR_BYTES),
    top,
    folder: folderOf(tool.cwd, cwd, top),
  };
  return tell(run, await run.memory.run(failureHint, project, { ...failed, had: state.shown }));
}
