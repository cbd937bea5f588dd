/** Codex CLI: its folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { commonReply } from "../shared/hooks/replies.ts";
import { movable } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const codexHome = (env: Environment): string => movable(env, "CODEX_HOME", ".codex");

export const codexHooks: HookHost = {
  id: "codex",
  name: "Codex CLI",
  aliases: ["gpt", "openai"],
  folders: (env) => [codexHome(env)],
  shell: { variables: ["CODEX_THREAD_ID"] },
  dialect: {
    injects: ["session-start", "subagent-start", "prompt", "pre-tool", "post-tool"],
    reply: commonReply,
    notices: true,
    blocks: true,
    refuses: true,
    hidesExitStatus: true,
    cap: 10_000,
    resumeKeepsBrief: true,
  },
};
