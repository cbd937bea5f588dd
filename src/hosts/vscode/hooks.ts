/** VS Code with Copilot: its folders, and how its hooks speak. */
import { asText } from "../../system/json.ts";
import { jsonOrNothing, ROOMY } from "../shared/hooks/replies.ts";
import { editorFolder } from "../shared/folders.ts";
import { commonName } from "../shared/hooks/event_names.ts";
import { isTerminalNotice } from "./terminal_notice.ts";
import type { HookHost } from "../host.ts";

export const vscodeHooks: HookHost = {
  id: "vscode",
  name: "VS Code with Copilot",
  folders: (env) => [editorFolder(env, "Code")],
  shell: { variables: ["COPILOT_AGENT", "AI_AGENT=github_copilot_vscode_agent"] },
  dialect: {
    // The editor's own agent reads the hook file that is registered for Copilot CLI.
    claims: (payload, registered, { variables }) =>
      registered === "copilot" && !variables.COPILOT_CLI &&
      ("hookEventName" in payload ||
        ("transcript_path" in payload && !/session-state/.test(asText(payload.transcript_path)))),
    read: ({ prompt }) => isTerminalNotice(asText(prompt)) ? { prompt: undefined } : {},
    injects: ["session-start", "subagent-start", "prompt"],
    // Its two agents want different keys from one file.
    reply: ({ forModel }, event) =>
      jsonOrNothing({
        additionalContext: forModel,
        hookSpecificOutput: forModel &&
          { hookEventName: commonName(event), additionalContext: forModel },
      }),
    cap: ROOMY,
    compaction: "pre-compact",
  },
};
