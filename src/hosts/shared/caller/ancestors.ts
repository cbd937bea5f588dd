/** The processes that started this one. */
import { within } from "../../../system/deadline.ts";
import type { Environment } from "../../../system/environment.ts";
import { tryGit } from "../../../system/git.ts";
import { asFields, asTexts, parseJson } from "../../../system/json.ts";

const GIT_TIME = 2000;

/** The ancestors in git's Trace2 events. Before `cmd_ancestry`, Windows had an event of its own. */
export function ancestorsInTrace(trace: string): string[] {
  const events = trace.split("\n").map((line) => asFields(parseJson(line)));
  const { ancestry, value } =
    events.find(({ event, key }) => event === "cmd_ancestry" || key === "windows/ancestry") ?? {};
  // An npm package may keep its program in a hidden file, such as `.cline`.
  return asTexts(ancestry ?? value).map((name) => name.replace(/^\.|\.exe$/gi, ""));
}

/**
 * The names of the ancestor processes, nearest first. Deno has no call for them, and git reports
 * them in its trace. The list is empty where git is missing or too old to do that.
 */
export async function ancestorNames(env: Environment): Promise<string[]> {
  const result = await tryGit(env, ["version"], {
    cwd: "/",
    deadline: within(GIT_TIME),
    variables: { GIT_TRACE2_EVENT: "2" },
  });
  return ancestorsInTrace(result?.error ?? "");
}
