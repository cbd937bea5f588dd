/** Where Continue keeps its sessions. */
import type { Environment } from "../../system/environment.ts";
import { namesIfReadable } from "../shared/folders.ts";
import { continueHome } from "./hooks.ts";

/** Returns the session files. `sessions.json` is skipped, because it is only an index. */
export function continueSessionFiles(env: Environment): string[] {
  const folder = `${continueHome(env)}/sessions`;
  return namesIfReadable(folder, ".json").filter((name) => name !== "sessions.json")
    .map((name) => `${folder}/${name}`);
}
