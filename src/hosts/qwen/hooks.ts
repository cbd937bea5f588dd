/** Qwen Code: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { commonReply, ROOMY } from "../shared/hooks/replies.ts";
import { SHELL_TOOL } from "../gemini/hooks.ts";
import { movable } from "../shared/folders.ts";
import { type HookHost, NODE_PROCESSES } from "../host.ts";

export const qwenHome = (env: Environment): string => movable(env, "QWEN_HOME", ".qwen");

export const qwenHooks: HookHost = {
  id: "qwen",
  name: "Qwen Code",
  folders: (env) => [qwenHome(env)],
  shell: { variables: ["QWEN_CODE"], processes: NODE_PROCESSES },
  dialect: {
    read: ({ prompt, tool_name }, event) => ({
      // The prompt event fires again, with an empty prompt, after every round of tool calls.
      idle: event === "prompt" && !prompt,
      discarded: event === "pre-tool" && tool_name === SHELL_TOOL,
    }),
    injects: ["session-start", "subagent-start", "prompt", "pre-tool", "post-tool"],
    reply: commonReply,
    notices: true,
    blocks: true,
    refuses: true,
    ending: (failed) => ({ endedWell: !failed }),
    cap: ROOMY,
    lateTranscript: true,
  },
};
