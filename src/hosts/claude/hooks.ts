/** Claude Code: its folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { asText, firstText } from "../../system/json.ts";
import { commonReply } from "../shared/hooks/replies.ts";
import { folderFromVariable } from "../shared/folders.ts";
import { claudeEnding } from "./shell.ts";
import type { HookHost } from "../host.ts";

export const claudeHome = (env: Environment): string =>
  folderFromVariable(env, "CLAUDE_CONFIG_DIR", ".claude");

export const claudeHooks: HookHost = {
  id: "claude",
  name: "Claude Code",
  aliases: ["claude-code"],
  folders: (env) => [claudeHome(env)],
  // Claude Code's editor extensions also set CLAUDECODE in the user's own terminals.
  agentShell: { variables: ["CLAUDE_CODE_CHILD_SESSION"], nonTerminalVariables: ["CLAUDECODE"] },
  dialect: {
    ownsPayload: ({ transcript_path, session_id }, registered) =>
      registered === "claude-sdk" ||
      (registered === "claude" &&
        /[/\\]projects[/\\][^/\\]+[/\\][^/\\]+$/.test(asText(transcript_path)) &&
        asText(transcript_path).endsWith(`${asText(session_id)}.jsonl`)),
    // `cwd` changes when the model runs `cd`, but CLAUDE_PROJECT_DIR stays at the starting folder.
    readPayload: ({ cwd }, _event, { variables }) => {
      const startFolder = variables.CLAUDE_PROJECT_DIR;
      const isInsideStartFolder = startFolder && firstText(cwd)?.startsWith(startFolder) &&
        !/[/\\]worktrees[/\\]/.test(asText(cwd));
      return {
        folders: isInsideStartFolder
          ? [startFolder, firstText(cwd)]
          : [firstText(cwd, startFolder)],
      };
    },
    contextEvents: ["session-start", "subagent-start", "prompt", "pre-tool", "post-tool"],
    readCommandEnding: claudeEnding,
    reply: commonReply,
    canShowNotice: true,
    canForceTurn: true,
    canRefuseCommand: true,
    maxContextBytes: 10_000,
    resumeKeepsBrief: true,
  },
};
