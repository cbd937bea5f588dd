/** Codex CLI: its folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { commonReply } from "../shared/hooks/replies.ts";
import { folderFromVariable } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const codexHome = (env: Environment): string =>
  folderFromVariable(env, "CODEX_HOME", ".codex");

export const codexHooks: HookHost = {
  id: "codex",
  name: "Codex CLI",
  aliases: ["gpt", "openai"],
  folders: (env) => [codexHome(env)],
  agentShell: { variables: ["CODEX_THREAD_ID"] },
  dialect: {
    contextEvents: ["session-start", "subagent-start", "prompt", "pre-tool", "post-tool"],
    reply: commonReply,
    canShowNotice: true,
    canForceTurn: true,
    canRefuseCommand: true,
    callsEveryShellBash: true,
    hidesExitStatus: true,
    maxContextBytes: 10_000,
    resumeKeepsBrief: true,
  },
};
