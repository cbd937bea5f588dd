/** Gemini CLI: the host's folders, and the format of its hook payloads and replies. */
import { ownWords } from "../../text/messages/own_words.ts";
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { envelope, ROOMY } from "../shared/hooks/replies.ts";
import { inFolder, movable } from "../shared/folders.ts";
import type { EventNames } from "../shared/hooks/event_names.ts";
import { type HookHost, NODE_PROCESSES } from "../host.ts";

export const geminiHome = (env: Environment): string =>
  `${movable(env, "GEMINI_CLI_HOME", "")}/.gemini`;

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
  folders: (env) => inFolder(geminiHome(env), "settings.json", "tmp", "extensions"),
  shell: { variables: ["GEMINI_CLI"], processes: NODE_PROCESSES },
  dialect: {
    read: ({ source, trigger, prompt }, event) => ({
      prompt: ownWords(firstText(prompt) ?? "").trim(),
      discarded: event === "session-start" && source === "clear",
      idle: event === "pre-compact" && trigger === "auto",
      // On resume, the payload's transcript path is a stub file that is about to be deleted.
      ...event === "session-start" && source === "resume" && { transcript: undefined },
    }),
    injects: ["session-start", "prompt", "post-tool"],
    lateBrief: ["prompt"],
    reply: (output, event) =>
      output.refusal
        ? JSON.stringify({ decision: "deny", reason: output.refusal })
        : envelope(output, GEMINI_EVENT_NAMES[event] ?? ""),
    notices: true,
    refuses: true,
    cap: ROOMY,
    compaction: "transcript",
  },
};
