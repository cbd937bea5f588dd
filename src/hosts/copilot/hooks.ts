/** GitHub Copilot CLI: its folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { asText } from "../../system/json.ts";
import { folderFromVariable } from "../shared/folders.ts";
import { DEFAULT_MAX_CONTEXT_BYTES, singleKeyReply } from "../shared/hooks/replies.ts";
import { parseShellStatus } from "./shell.ts";
import type { HookHost } from "../host.ts";

export const copilotHome = (env: Environment): string =>
  folderFromVariable(env, "COPILOT_HOME", ".copilot");

export const copilotHooks: HookHost = {
  id: "copilot",
  name: "GitHub Copilot CLI",
  folders: (env) => [copilotHome(env)],
  agentShell: { variables: ["COPILOT_CLI"] },
  dialect: {
    ownsPayload: (payload, registered) =>
      registered === "claude" && "timestamp" in payload &&
      (!payload.transcript_path || /session-state/.test(asText(payload.transcript_path))),
    runsHooksOf: { from: ["claude"], variable: "COPILOT_CLI" },
    // The first prompt's hook runs at the same time as sessionStart, and Copilot keeps the context
    // of only one hook per prompt. So the prompt hook is not a `lateBriefEvents` entry, and
    // delivers the brief only after a compaction has dropped it.
    contextEvents: ["session-start", "subagent-start", "prompt", "post-tool"],
    readCommandEnding(failed, output) {
      const { ending } = parseShellStatus(output);
      if (typeof ending === "string") return { unfinished: true };
      return { ...ending, failed: failed || ending.failed };
    },
    reply: singleKeyReply("additionalContext"),
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
    createsTranscriptLate: true,
    compactionSignal: "pre-compact",
  },
  locateTranscript: (env, session) => `${copilotHome(env)}/session-state/${session}/events.jsonl`,
};
