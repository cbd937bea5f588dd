/**
 * Lists the history files whose changes no hook reports. Every command and every session start
 * checks these files, so to stay fast, neither this file nor any `history_files.ts` imports a
 * reader.
 */
import type { Environment } from "../system/environment.ts";
import { aiderHistoryFiles } from "./aider/history_files.ts";
import { clineTaskFiles } from "./cline/history_files.ts";
import { continueSessionFiles } from "./continue/history_files.ts";
import { crushDatabaseFiles } from "./crush/history_files.ts";
import { openhandsStateFiles } from "./openhands/history_files.ts";
import { rooTaskFiles } from "./roo/history_files.ts";
import { editorUserFolders } from "./shared/history/editors.ts";
import { zedDatabasePaths } from "./zed/history_files.ts";

/**
 * Returns, by host id, the files that may hold sessions of the project at `folders`. Some of the
 * files may not exist.
 */
export function unhookedHistoryFiles(
  env: Environment,
  folders: string[],
): Record<string, string[]> {
  const editorUserDirs = editorUserFolders(env);
  return {
    aider: aiderHistoryFiles(env, folders),
    cline: clineTaskFiles(env, editorUserDirs),
    continue: continueSessionFiles(env),
    crush: crushDatabaseFiles(folders),
    // OpenHands has hooks, but their payloads lack the agent's answers.
    openhands: openhandsStateFiles(env),
    roo: rooTaskFiles(env, editorUserDirs),
    zed: zedDatabasePaths(env),
  };
}
