/** Grok Build: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { asText, firstText } from "../../system/json.ts";
import { commonReply } from "../shared/hooks/replies.ts";
import { inFolder, movable } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const grokHome = (env: Environment): string => movable(env, "GROK_HOME", ".grok");

export const grokHooks: HookHost = {
  id: "grok",
  name: "Grok Build",
  // grok-cli uses `~/.grok` too, so the folder alone does not show that Grok Build is installed.
  folders: (env) => inFolder(grokHome(env), "config.toml", "sessions"),
  // Only the value 1 counts. Users set GROK_AGENT to other values to choose an agent definition.
  shell: { variables: ["GROK_AGENT=1"], processes: ["grok"] },
  dialect: {
    claims: (payload) =>
      "workspaceRoot" in payload && /^[a-z_]+$/.test(asText(payload.hookEventName)),
    borrows: { from: ["claude", "cursor"], variable: "GROK_HOOK_EVENT" },
    read: ({ workspaceRoot, cwd }) => ({ folders: [firstText(workspaceRoot, cwd)] }),
    example: (session, folder) => ({
      hookEventName: "post_tool_use",
      sessionId: session,
      workspaceRoot: folder,
    }),
    // Only the output of tool hooks reaches the model, so the brief follows the first tool call.
    injects: ["post-tool"],
    lateBrief: ["post-tool"],
    reply: commonReply,
    cap: 10_000,
    compaction: "pre-compact",
  },
  locateTranscript: (env, session, folder) =>
    `${grokHome(env)}/sessions/${encodeURIComponent(folder)}/${session}/updates.jsonl`,
};
