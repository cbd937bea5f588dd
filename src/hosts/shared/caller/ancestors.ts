/** Lists the names of this process's ancestors: its parent, the parent's parent, and so on. */
import { deadlineIn } from "../../../system/deadline.ts";
import type { Environment } from "../../../system/environment.ts";
import { tryGit } from "../../../system/git.ts";
import { asFields, asTexts, parseJson } from "../../../system/json.ts";

const GIT_TIMEOUT_MS = 2000;

/**
 * Returns the ancestor process names in git's Trace2 output. Before git had the `cmd_ancestry`
 * event, Git for Windows reported them under the key `windows/ancestry`.
 */
export function ancestorsInTrace(trace: string): string[] {
  const events = trace.split("\n").map((line) => asFields(parseJson(line)));
  const { ancestry, value } =
    events.find(({ event, key }) => event === "cmd_ancestry" || key === "windows/ancestry") ?? {};
  // An npm package may keep its program in a hidden file, such as `.cline`.
  return asTexts(ancestry ?? value).map((name) => name.replace(/^\.|\.exe$/gi, ""));
}

/**
 * Returns the names of the ancestor processes, nearest first. Deno has no API for this, so this
 * runs `git version` with tracing on and reads the trace. The list is empty if git is missing or
 * too old to report ancestors.
 */
export async function ancestorNames(env: Environment): Promise<string[]> {
  const result = await tryGit(env, ["version"], {
    cwd: "/",
    deadline: deadlineIn(GIT_TIMEOUT_MS),
    variables: { GIT_TRACE2_EVENT: "2" },
  });
  return ancestorsInTrace(result?.error ?? "");
}
