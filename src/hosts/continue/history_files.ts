/** Where Continue keeps its sessions. */
import type { Environment } from "../../system/environment.ts";
import { namesIfReadable } from "../shared/folders.ts";
import { home } from "./hooks.ts";

/** Returns the session files. `sessions.json` is skipped, because it is only an index. */
export function continueFiles(env: Environment): string[] {
  const folder = `${home(env)}/sessions`;
  return namesIfReadable(folder, ".json").filter((name) => name !== "sessions.json")
    .map((name) => `${folder}/${name}`);
}
