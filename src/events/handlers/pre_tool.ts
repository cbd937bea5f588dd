import { projectPath } from "../../capture/storable.ts";
import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { noticeEditedTraps } from "../edited_traps.ts";
import { type HookRun, tell } from "../hook_run.ts";
import { pathTraps } from "../../operations/hook_operations.ts";

/** Adds the traps for a file or a command. It never approves, and refuses only for a `stop` trap. */
export async function preTool(run: HookRun): Promise<HookOutput> {
  const { project, state, input: { tool, cwd } } = run;
  await noticeEditedTraps(run);
  if (tool?.command && !tool.edits) {
    return (await import("../command_traps.ts")).commandTraps(run, tool.command);
  }
  if (!run.replyReachesModel || !tool?.edits || !tool.paths) return {};
  const paths = tool.paths.map((path) => projectPath(path, cwd, project.checkout?.top));
  // The brief may have held the trap, but long ago and among many.
  const modelText = await run.memory.run(pathTraps, project, {
    paths,
    had: state.beforeEdit ?? [],
  });
  return { forModel: tell(run, modelText, true) };
}
