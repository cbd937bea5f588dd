/** Kiro: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { exists, listNames } from "../../system/files.ts";
import { DEFAULT_MAX_CONTEXT_BYTES, plainReply } from "../shared/hooks/replies.ts";
import { folderFromVariable } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

const kiroHome = (env: Environment): string => folderFromVariable(env, "KIRO_HOME", ".kiro");
export const kiroSessionsFolder = (env: Environment): string => `${kiroHome(env)}/sessions`;

export const kiroHooks: HookHost = {
  id: "kiro",
  name: "Kiro",
  folders: (env) => [kiroHome(env)],
  // Only Kiro's CLI sets these variables. The editor does not.
  agentShell: { variables: ["KIRO_SESSION_ID", "AGENT_CONTEXT_OUT"] },
  dialect: {
    contextEvents: ["session-start", "prompt"],
    lateBriefEvents: ["prompt"],
    reply: plainReply,
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
    compactionSignal: "pre-compact",
  },
  locateTranscript: (env, session) =>
    listNames(kiroSessionsFolder(env))
      .map((name) =>
        `${kiroSessionsFolder(env)}/${name}/${session}${name === "cli" ? "" : "/messages"}.jsonl`
      )
      .find(exists),
};
