/** `deriveProject`, the library's API for finding the project that a session belongs to. */
import { openContext } from "../hosts/open_context.ts";
import {
  chooseProject,
  type ProjectSignals,
  type ProjectSource,
} from "../import/choose_project.ts";
import { currentEnvironment } from "../system/environment.ts";
import type { Variables } from "./variables.ts";

/**
 * Returns the project that a session is assigned to. It tries, in order: the working directory that
 * the transcript records, the folder encoded in the transcript's path, the caller's directory, and
 * the hint. If none gives a project, the result is `unfiled`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const env = { HOME: Deno.makeTempDirSync() };
 * const filed = await deriveProject({ transcriptCwd: "/work/shop", hint: "blog" }, env);
 * assert.deepEqual([filed.name, filed.from], ["shop", "transcript"]);
 * assert.equal((await deriveProject({}, env)).id, "unfiled");
 *
 * Deno.removeSync(env.HOME, { recursive: true });
 * ```
 */
export async function deriveProject(
  signals: ProjectSignals,
  env?: Variables,
): Promise<{ id: string; name: string; from: ProjectSource }> {
  const { project: { id, name }, from } = await chooseProject(
    await openContext(currentEnvironment(env)),
    signals,
  );
  // The public result has no "worktree" or "remote" source. Both start from the folder that the
  // session names, so report where that folder came from.
  const folderSource = signals.transcriptCwd ? "transcript" : "path";
  return { id, name, from: from === "worktree" || from === "remote" ? folderSource : from };
}
