/** Kimi Code CLI: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { exists, listNames } from "../../system/files.ts";
import { DEFAULT_MAX_CONTEXT_BYTES, plainReply } from "../shared/hooks/replies.ts";
import { folderFromVariable } from "../shared/folders.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import type { HookHost } from "../host.ts";

export const kimiHome = (env: Environment): string =>
  folderFromVariable(env, "KIMI_CODE_HOME", ".kimi-code");
/** The transcript's path within a session's folder. Subagents have their folders beside `main`. */
export const MAIN_TRANSCRIPT_SUFFIX = "/agents/main/wire.jsonl";

export const kimiHooks: HookHost = {
  id: "kimi",
  name: "Kimi Code CLI",
  aliases: ["kimi-code"],
  folders: (env) => [kimiHome(env)],
  agentShell: {
    processNames: ["kimi-code", "kimi"],
    detectByProcess: true,
    detectByTranscript: true,
  },
  dialect: {
    readPayload: ({ prompt }) => ({ prompt: textOf(prompt) || undefined }),
    contextEvents: ["prompt"],
    lateBriefEvents: ["prompt"],
    // Reply in plain text, because Kimi Code would pass a JSON reply to the model unparsed.
    reply: plainReply,
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
    resumeKeepsBrief: true,
    compactionSignal: "pre-compact",
  },
  locateTranscript(env, session) {
    const sessions = `${kimiHome(env)}/sessions`;
    const folder = listNames(sessions).map((name) => `${sessions}/${name}/${session}`).find(
      exists,
    );
    return folder && folder + MAIN_TRANSCRIPT_SUFFIX;
  },
};
