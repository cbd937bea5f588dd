/** VS Code with Copilot: the host's folders, and the format of its hook payloads and replies. */
import { asText } from "../../system/json.ts";
import { DEFAULT_MAX_CONTEXT_BYTES, jsonOrEmpty } from "../shared/hooks/replies.ts";
import { editorUserFolder } from "../shared/folders.ts";
import { commonEventName } from "../shared/hooks/event_names.ts";
import { isTerminalNotice } from "./terminal_notice.ts";
import type { HookHost } from "../host.ts";

export const vscodeHooks: HookHost = {
  id: "vscode",
  name: "VS Code with Copilot",
  folders: (env) => [editorUserFolder(env, "Code")],
  agentShell: { variables: ["COPILOT_AGENT", "AI_AGENT=github_copilot_vscode_agent"] },
  dialect: {
    // VS Code's built-in agent also runs the hooks that are registered for Copilot CLI.
    ownsPayload: (payload, registered, { variables }) =>
      registered === "copilot" && !variables.COPILOT_CLI &&
      ("hookEventName" in payload ||
        ("transcript_path" in payload && !/session-state/.test(asText(payload.transcript_path)))),
    readPayload: ({ prompt }) => isTerminalNotice(asText(prompt)) ? { prompt: undefined } : {},
    contextEvents: ["session-start", "subagent-start", "prompt"],
    // VS Code's two agents share one hook file but read different reply keys, so send both keys.
    reply: ({ forModel }, event) =>
      jsonOrEmpty({
        additionalContext: forModel,
        hookSpecificOutput: forModel &&
          { hookEventName: commonEventName(event), additionalContext: forModel },
      }),
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
    compactionSignal: "pre-compact",
  },
};
