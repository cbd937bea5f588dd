/**
 * The hook before a tool call: shows the traps for the file to be edited or the command to be run.
 */
import { projectPath } from "../../capture/storable.ts";
import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { refreshEditedTraps } from "../edited_traps.ts";
import { type HookRun, markShownAndGetText } from "../hook_run.ts";
import { pathTrapsOperation } from "../../operations/hook_operations.ts";

/** Never approves a call on the user's behalf, and refuses a call only for a `stop` trap. */
export async function preTool(run: HookRun): Promise<HookOutput> {
  const { project, state, input: { tool, cwd } } = run;
  await refreshEditedTraps(run);
  if (tool?.command && !tool.edits) {
    return (await import("../command_traps.ts")).commandTraps(run, tool.command);
  }
  if (!run.replyReachesModel || !tool?.edits || !tool.paths) return {};
  const paths = tool.paths.map((path) => projectPath(path, cwd, project.checkout?.top));
  // Show a trap even if the brief listed it: that may have been long ago, and among many others.
  const modelText = await run.memory.run(pathTrapsOperation, project, {
    paths,
    superprojects: project.checkout?.superprojects,
    had: state.beforeEdit ?? [],
  });
  return { forModel: markShownAndGetText(run, modelText, true) };
}
