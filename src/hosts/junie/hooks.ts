/** JetBrains Junie: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { commonReply, DEFAULT_MAX_CONTEXT_BYTES } from "../shared/hooks/replies.ts";
import { folderFromVariable } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const junieHome = (env: Environment): string =>
  folderFromVariable(env, "JUNIE_HOME", ".junie");

export const junieHooks: HookHost = {
  id: "junie",
  name: "JetBrains Junie",
  folders: (env) => [junieHome(env)],
  agentShell: { variables: ["JUNIE_SHIM_PATH"] },
  dialect: {
    // The payload's `cwd` is Junie's home folder, not the project. Junie discards the output of
    // SessionStart, so the brief is delivered with the prompt.
    readPayload: ({ project_path }) => ({
      folders: [firstText(project_path)],
      cwd: firstText(project_path),
    }),
    examplePayload: (session, folder) => ({ session_id: session, project_path: folder }),
    contextEvents: ["prompt"],
    lateBriefEvents: ["prompt"],
    reply: commonReply,
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
    stopMayLackSession: true,
  },
};
