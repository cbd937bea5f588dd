/** Roo Code's past tasks, which have the format of Cline's editor extension. */
import { taskHistory } from "../cline/extension_tasks.ts";
import type { HostHistory } from "../shared/history/store.ts";
import { rooTaskFiles } from "./history_files.ts";

/**
 * Matches the start of a task file that Roo wrote and Cline did not: the first prompt is in a
 * `<user_message>` tag, or in a `<task>` tag followed by details that name a "Current Mode".
 */
const ROO_FILE_START =
  /^\s*\[\s*\{\s*"role":\s*"user",\s*"content":\s*\[\s*\{\s*"type":\s*"text",\s*"text":\s*"(?:<user_message>|<task>(?:(?!<\/environment_details>)[^])*?# Current Mode\\n<slug>)/;

export const rooHistory: HostHistory = taskHistory(
  /^(?!.*(?:claude-dev|\.cline)\/).*\/api_conversation_history\.json$/,
  rooTaskFiles,
  ROO_FILE_START,
);
