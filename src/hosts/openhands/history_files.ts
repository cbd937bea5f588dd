/** Where OpenHands keeps its conversations. */
import type { Environment } from "../../system/environment.ts";
import { folderFromVariable, namesIfReadable } from "../shared/folders.ts";
import { openhandsHome } from "./hooks.ts";

export function openhandsStateFiles(env: Environment): string[] {
  const folder = env.variables.OPENHANDS_CONVERSATIONS_DIR
    ? folderFromVariable(env, "OPENHANDS_CONVERSATIONS_DIR", "")
    : `${openhandsHome(env)}/conversations`;
  return namesIfReadable(folder).map((name) => `${folder}/${name}/base_state.json`);
}

/** Returns the folder of a conversation's events, if `path` is a conversation's state file. */
export function eventsFolderOf(path: string): string | undefined {
  return path.endsWith("/base_state.json") ? path.replace(/[^/]+$/, "events") : undefined;
}
