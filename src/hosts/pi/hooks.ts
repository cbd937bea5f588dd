/** pi: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { DEFAULT_MAX_CONTEXT_BYTES, plainReply } from "../shared/hooks/replies.ts";
import { folderFromVariable } from "../shared/folders.ts";
import { readPiPrompt } from "./records.ts";
import type { HookHost } from "../host.ts";

export const piHome = (env: Environment): string =>
  folderFromVariable(env, "PI_CODING_AGENT_DIR", ".pi/agent");

export const piHooks: HookHost = {
  id: "pi",
  name: "pi",
  // The host has no `program` to detect it by, because unrelated programs are also named `pi`.
  folders: (env) => [piHome(env)],
  agentShell: { variables: ["PI_CODING_AGENT"], processNames: ["pi"] },
  dialect: {
    readPayload({ prompt, tool_name }, event) {
      const [typed] = readPiPrompt(prompt);
      return {
        prompt: typed?.type === "user" ? typed.text : undefined,
        isReplyIgnored: event === "pre-tool" && tool_name === "bash",
      };
    },
    contextEvents: ["session-start", "prompt", "pre-tool", "post-tool"],
    reply: plainReply,
    canRefuseCommand: true,
    readCommandEnding: (failed) => ({ endedWell: !failed }),
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
  },
};
