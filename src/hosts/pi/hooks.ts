/** pi: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { plainReply, ROOMY } from "../shared/hooks/replies.ts";
import { movable } from "../shared/folders.ts";
import { readPiPrompt } from "./records.ts";
import type { HookHost } from "../host.ts";

export const piHome = (env: Environment): string =>
  movable(env, "PI_CODING_AGENT_DIR", ".pi/agent");

export const piHooks: HookHost = {
  id: "pi",
  name: "pi",
  // The host has no `program` to detect it by, because unrelated programs are also named `pi`.
  folders: (env) => [piHome(env)],
  shell: { variables: ["PI_CODING_AGENT"], processes: ["pi"] },
  dialect: {
    read({ prompt, tool_name }, event) {
      const [typed] = readPiPrompt(prompt);
      return {
        prompt: typed?.type === "user" ? typed.text : undefined,
        discarded: event === "pre-tool" && tool_name === "bash",
      };
    },
    injects: ["session-start", "prompt", "pre-tool", "post-tool"],
    reply: plainReply,
    refuses: true,
    ending: (failed) => ({ endedWell: !failed }),
    cap: ROOMY,
  },
};
