/** Claude Code: its folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { asText, firstText } from "../../system/json.ts";
import { commonReply } from "../shared/hooks/replies.ts";
import { movable } from "../shared/folders.ts";
import { claudeEnding } from "./shell.ts";
import type { HookHost } from "../host.ts";

export const claudeHome = (env: Environment): string =>
  movable(env, "CLAUDE_CONFIG_DIR", ".claude");

export const claudeHooks: HookHost = {
  id: "claude",
  name: "Claude Code",
  aliases: ["claude-code"],
  folders: (env) => [claudeHome(env)],
  // Claude Code's editor extensions also set CLAUDECODE in the user's own terminals.
  shell: { variables: ["CLAUDE_CODE_CHILD_SESSION"], variablesOffTerminal: ["CLAUDECODE"] },
  dialect: {
    claims: ({ transcript_path, session_id }, registered) =>
      registered === "claude-sdk" ||
      (registered === "claude" &&
        /[/\\]projects[/\\][^/\\]+[/\\][^/\\]+$/.test(asText(transcript_path)) &&
        asText(transcript_path).endsWith(`${asText(session_id)}.jsonl`)),
    // `cwd` changes when the model runs `cd`, but CLAUDE_PROJECT_DIR stays at the starting folder.
    read: ({ cwd }, _event, { variables }) => {
      const startFolder = variables.CLAUDE_PROJECT_DIR;
      const isInsideStartFolder = startFolder && firstText(cwd)?.startsWith(startFolder) &&
        !/[/\\]worktrees[/\\]/.test(asText(cwd));
      return {
        folders: isInsideStartFolder
          ? [startFolder, firstText(cwd)]
          : [firstText(cwd, startFolder)],
      };
    },
    injects: ["session-start", "subagent-start", "prompt", "pre-tool", "post-tool"],
    ending: claudeEnding,
    reply: commonReply,
    notices: true,
    blocks: true,
    refuses: true,
    cap: 10_000,
    resumeKeepsBrief: true,
  },
};
