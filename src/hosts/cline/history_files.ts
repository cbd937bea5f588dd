/** Where Cline's editor extension keeps its tasks. */
import type { Environment } from "../../system/environment.ts";
import { namesIfReadable } from "../shared/folders.ts";
import { globalStorages, userFolders } from "../shared/history/editors.ts";
import { home } from "./hooks.ts";

export const TASK_FILE = "api_conversation_history.json";

/**
 * Returns each task's conversation file in an extension's storage folder. Roo Code uses the same
 * layout.
 */
export const taskFilesIn = (storage: string): string[] =>
  namesIfReadable(`${storage}/tasks`).map((id) => `${storage}/tasks/${id}/${TASK_FILE}`);

export function clineFiles(env: Environment, users = userFolders(env)): string[] {
  return [
    ...users.flatMap(globalStorages).map((storage) => `${storage}/saoudrizwan.claude-dev`),
    `${home(env)}/data`,
  ].flatMap(taskFilesIn);
}
