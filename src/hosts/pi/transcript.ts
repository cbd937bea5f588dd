/** Locates the transcripts of Pi, and selects the reader for their format. */
import { filesIn, type Transcripts } from "../shared/transcripts/source.ts";
import type { Environment } from "../../system/environment.ts";
import { movable } from "../shared/folders.ts";
import { home } from "./hooks.ts";
import { readPiTree } from "./records.ts";

function sessionFolders(env: Environment): string[] {
  const moved = env.variables.PI_CODING_AGENT_SESSION_DIR &&
    movable(env, "PI_CODING_AGENT_SESSION_DIR", "");
  return [`${home(env)}/sessions`, ...moved ? [moved] : []];
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => [...new Set(sessionFolders(env).flatMap((one) => filesIn(one, /\.jsonl$/)))],
  read: readPiTree,
  forks: true,
};
