/**
 * Remote mode: operations run on the server, and the client adds its work tree's and git's state.
 */
import { authorOf } from "../../projects/author.ts";
import type { Context } from "../../home/context.ts";
import { callWithBranchStates } from "./branch_answers.ts";
import { callServer } from "../../sync/http/api_client.ts";
import type { MemoryCall } from "./mode.ts";

/** Runs the call on the server, with this machine's user as the author. */
export async function callRemotely<Output>(
  baseContext: Context,
  { project, name, input, caller, globs, gitQuestion }: MemoryCall<Output>,
): Promise<Output> {
  const context = globs
    ? await (await import("./glob_locations.ts")).withGlobLocations(baseContext, project, globs)
    : baseContext;
  if (gitQuestion) {
    await (await import("./git_report.ts")).addGitReport(context, project, gitQuestion);
  }
  const author = await authorOf(context, project);
  const fullCaller = { origin: "agent", ...caller, author };
  return await callWithBranchStates(
    context,
    project,
    (callContext) => callServer<Output>(callContext, project, name, input, fullCaller),
  );
}
