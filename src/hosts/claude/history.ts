/** What `import` needs to know about Claude Code's folder of transcripts. */
import type { History } from "../shared/history/store.ts";

export const claudeHistory: History = {
  // Workflows and plugins keep logs in the session's own folder, next to subagents' transcripts.
  sideFiles: /\/projects\/[^/]+\/.+\/(?!agent-)[^/]+$/,
};
