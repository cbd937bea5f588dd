/** Locates the transcripts of Pi, and selects the reader for their format. */
import { filesIn, type Transcripts } from "../shared/transcripts/reader.ts";
import type { Environment } from "../../system/environment.ts";
import { folderFromVariable } from "../shared/folders.ts";
import { piHome } from "./hooks.ts";
import { readPiTreeRecord } from "./records.ts";

function sessionFolders(env: Environment): string[] {
  const override = env.variables.PI_CODING_AGENT_SESSION_DIR &&
    folderFromVariable(env, "PI_CODING_AGENT_SESSION_DIR", "");
  return [`${piHome(env)}/sessions`, ...override ? [override] : []];
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => [...new Set(sessionFolders(env).flatMap((folder) => filesIn(folder, /\.jsonl$/)))],
  read: readPiTreeRecord,
  forksCopyTurns: true,
};
