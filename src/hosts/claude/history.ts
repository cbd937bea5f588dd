/** What `import` needs to know about Claude Code's folder of transcripts. */
import type { HostHistory } from "../shared/history/store.ts";

export const claudeHistory: HostHistory = {
  // Workflows and plugins keep logs in the session's own folder, next to subagents' transcripts.
  otherFilesPattern: /\/projects\/[^/]+\/.+\/(?!agent-)[^/]+$/,
};
