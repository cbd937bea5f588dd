/**
 * Lists the history files whose changes no hook reports. Every command and every session start
 * checks these files, so to stay fast, neither this file nor any `history_files.ts` imports a
 * reader.
 */
import type { Environment } from "../system/environment.ts";
import { aiderFiles } from "./aider/history_files.ts";
import { clineFiles } from "./cline/history_files.ts";
import { continueFiles } from "./continue/history_files.ts";
import { crushFiles } from "./crush/history_files.ts";
import { openhandsFiles } from "./openhands/history_files.ts";
import { rooFiles } from "./roo/history_files.ts";
import { userFolders } from "./shared/history/editors.ts";
import { zedFiles } from "./zed/history_files.ts";

/**
 * Returns, by host id, the files that may hold sessions of the project at `folders`. Some of the
 * files may not exist.
 */
export function unhookedFiles(env: Environment, folders: string[]): Record<string, string[]> {
  const users = userFolders(env);
  return {
    aider: aiderFiles(env, folders),
    cline: clineFiles(env, users),
    continue: continueFiles(env),
    crush: crushFiles(folders),
    // OpenHands has hooks, but their payloads lack the agent's answers.
    openhands: openhandsFiles(env),
    roo: rooFiles(env, users),
    zed: zedFiles(env),
  };
}
