/** Where Aider keeps its chat history. */
import { absolutePath, type Environment } from "../../system/environment.ts";

export const AIDER_FILE = ".aider.chat.history.md";

export function aiderFiles(env: Environment, projects: string[]): string[] {
  const moved = env.variables.AIDER_CHAT_HISTORY_FILE;
  const usual = projects.map((folder) => `${folder}/${AIDER_FILE}`);
  return moved ? [...usual, absolutePath(env, moved)] : usual;
}
