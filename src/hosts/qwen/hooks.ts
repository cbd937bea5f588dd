/** Qwen Code: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { commonReply, DEFAULT_MAX_CONTEXT_BYTES } from "../shared/hooks/replies.ts";
import { SHELL_TOOL } from "../gemini/hooks.ts";
import { folderFromVariable } from "../shared/folders.ts";
import { type HookHost, NODE_PROCESS_NAMES } from "../host.ts";

export const qwenHome = (env: Environment): string => folderFromVariable(env, "QWEN_HOME", ".qwen");

export const qwenHooks: HookHost = {
  id: "qwen",
  name: "Qwen Code",
  folders: (env) => [qwenHome(env)],
  agentShell: { variables: ["QWEN_CODE"], processNames: NODE_PROCESS_NAMES },
  dialect: {
    readPayload: ({ prompt, tool_name }, event) => ({
      // The prompt event fires again, with an empty prompt, after every round of tool calls.
      shouldSkip: event === "prompt" && !prompt,
      isReplyIgnored: event === "pre-tool" && tool_name === SHELL_TOOL,
    }),
    contextEvents: ["session-start", "subagent-start", "prompt", "pre-tool", "post-tool"],
    reply: commonReply,
    canShowNotice: true,
    canForceTurn: true,
    canRefuseCommand: true,
    readCommandEnding: (failed) => ({ endedWell: !failed }),
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
    transcriptLagsAtStop: true,
  },
};
