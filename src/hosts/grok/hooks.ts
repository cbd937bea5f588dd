/** Grok Build: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { asText, firstText } from "../../system/json.ts";
import { commonReply } from "../shared/hooks/replies.ts";
import { folderFromVariable, pathsInFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const grokHome = (env: Environment): string => folderFromVariable(env, "GROK_HOME", ".grok");

export const grokHooks: HookHost = {
  id: "grok",
  name: "Grok Build",
  // grok-cli uses `~/.grok` too, so the folder alone does not show that Grok Build is installed.
  folders: (env) => pathsInFolder(grokHome(env), "config.toml", "sessions"),
  // Only the value 1 counts. Users set GROK_AGENT to other values to choose an agent definition.
  agentShell: { variables: ["GROK_AGENT=1"], processNames: ["grok"] },
  dialect: {
    ownsPayload: (payload) =>
      "workspaceRoot" in payload && /^[a-z_]+$/.test(asText(payload.hookEventName)),
    runsHooksOf: { from: ["claude", "cursor"], variable: "GROK_HOOK_EVENT" },
    readPayload: ({ workspaceRoot, cwd }) => ({ folders: [firstText(workspaceRoot, cwd)] }),
    examplePayload: (session, folder) => ({
      hookEventName: "post_tool_use",
      sessionId: session,
      workspaceRoot: folder,
    }),
    // Only the output of tool hooks reaches the model, so the brief follows the first tool call.
    contextEvents: ["post-tool"],
    lateBriefEvents: ["post-tool"],
    reply: commonReply,
    maxContextBytes: 10_000,
    compactionSignal: "pre-compact",
  },
  locateTranscript: (env, session, folder) =>
    `${grokHome(env)}/sessions/${encodeURIComponent(folder)}/${session}/updates.jsonl`,
};
