/** Where Aider keeps its chat history. */
import { absolutePath, type Environment } from "../../system/environment.ts";

export const AIDER_HISTORY_FILE = ".aider.chat.history.md";

export function aiderHistoryFiles(env: Environment, projects: string[]): string[] {
  const override = env.variables.AIDER_CHAT_HISTORY_FILE;
  const defaults = projects.map((folder) => `${folder}/${AIDER_HISTORY_FILE}`);
  return override ? [...defaults, absolutePath(env, override)] : defaults;
}
