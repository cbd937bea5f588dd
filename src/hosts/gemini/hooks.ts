/** Gemini CLI: the host's folders, and the format of its hook payloads and replies. */
import { userWrittenText } from "../../text/messages/user_text.ts";
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { claudeStyleReply, DEFAULT_MAX_CONTEXT_BYTES } from "../shared/hooks/replies.ts";
import { folderFromVariable, pathsInFolder } from "../shared/folders.ts";
import type { EventNames } from "../shared/hooks/event_names.ts";
import { type HookHost, NODE_PROCESS_NAMES } from "../host.ts";

export const geminiHome = (env: Environment): string =>
  `${folderFromVariable(env, "GEMINI_CLI_HOME", "")}/.gemini`;

/** The name of the shell tool, in Gemini CLI and in Qwen Code. */
export const SHELL_TOOL = "run_shell_command";

// PreCompress is not registered, because Gemini CLI runs that hook and waits for it before every
// request to the model.
export const GEMINI_EVENT_NAMES: EventNames = {
  "session-start": "SessionStart",
  "prompt": "BeforeAgent",
  "pre-tool": "BeforeTool",
  "post-tool": "AfterTool",
  "stop": "AfterAgent",
  "session-end": "SessionEnd",
};

export const geminiHooks: HookHost = {
  id: "gemini",
  name: "Gemini CLI",
  // Antigravity uses `~/.gemini` too, so the folder alone does not show that Gemini CLI is
  // installed.
  folders: (env) => pathsInFolder(geminiHome(env), "settings.json", "tmp", "extensions"),
  agentShell: { variables: ["GEMINI_CLI"], processNames: NODE_PROCESS_NAMES },
  dialect: {
    readPayload: ({ source, trigger, prompt }, event) => ({
      prompt: userWrittenText(firstText(prompt) ?? "").trim(),
      isReplyIgnored: event === "session-start" && source === "clear",
      shouldSkip: event === "pre-compact" && trigger === "auto",
      // On resume, the payload's transcript path is a stub file that is about to be deleted.
      ...event === "session-start" && source === "resume" && { transcript: undefined },
    }),
    contextEvents: ["session-start", "prompt", "post-tool"],
    lateBriefEvents: ["prompt"],
    reply: (output, event) =>
      output.refusal
        ? JSON.stringify({ decision: "deny", reason: output.refusal })
        : claudeStyleReply(output, GEMINI_EVENT_NAMES[event] ?? ""),
    canShowNotice: true,
    canRefuseCommand: true,
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
    compactionSignal: "transcript",
  },
};
