/** Kimi Code CLI: its folders, and how its hooks speak. */
import type { Environment } from "../../system/environment.ts";
import { exists, listNames } from "../../system/files.ts";
import { plainReply, ROOMY } from "../shared/hooks/replies.ts";
import { movable } from "../shared/folders.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import type { HookHost } from "../host.ts";

export const home = (env: Environment): string => movable(env, "KIMI_CODE_HOME", ".kimi-code");
/** Below a session's folder. Its subagents have folders beside `main`. */
export const TRANSCRIPT = "/agents/main/wire.jsonl";

export const kimiHooks: HookHost = {
  id: "kimi",
  name: "Kimi Code CLI",
  aliases: ["kimi-code"],
  folders: (env) => [home(env)],
  shell: { processes: ["kimi-code", "kimi"], knownByProcess: true, knownByTranscript: true },
  dialect: {
    read: ({ prompt }) => ({ prompt: textOf(prompt) || undefined }),
    injects: ["prompt"],
    lateBrief: ["prompt"],
    // It would inject an envelope as it stands.
    reply: plainReply,
    cap: ROOMY,
    resumeKeepsBrief: true,
    compaction: "pre-compact",
  },
  locateTranscript(env, session) {
    const sessions = `${home(env)}/sessions`;
    const folder = listNames(sessions).map((name) => `${sessions}/${name}/${session}`).find(
      exists,
    );
    return folder && folder + TRANSCRIPT;
  },
};
