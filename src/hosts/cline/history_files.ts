/** Where Cline's editor extension keeps its tasks. */
import type { Environment } from "../../system/environment.ts";
import { namesIfReadable } from "../shared/folders.ts";
import { editorUserFolders, globalStorages } from "../shared/history/editors.ts";
import { clineHome } from "./hooks.ts";

export const TASK_FILE = "api_conversation_history.json";

/**
 * Returns each task's conversation file in an extension's storage folder. Roo Code uses the same
 * layout.
 */
export const taskFilesIn = (storage: string): string[] =>
  namesIfReadable(`${storage}/tasks`).map((id) => `${storage}/tasks/${id}/${TASK_FILE}`);

export function clineTaskFiles(env: Environment, userDirs = editorUserFolders(env)): string[] {
  return [
    ...userDirs.flatMap(globalStorages).map((storage) => `${storage}/saoudrizwan.claude-dev`),
    `${clineHome(env)}/data`,
  ].flatMap(taskFilesIn);
}
