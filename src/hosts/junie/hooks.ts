/** JetBrains Junie: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { commonReply, ROOMY } from "../shared/hooks/replies.ts";
import { movable } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const junieHome = (env: Environment): string => movable(env, "JUNIE_HOME", ".junie");

export const junieHooks: HookHost = {
  id: "junie",
  name: "JetBrains Junie",
  folders: (env) => [junieHome(env)],
  shell: { variables: ["JUNIE_SHIM_PATH"] },
  dialect: {
    // The payload's `cwd` is Junie's home folder, not the project. Junie discards the output of
    // SessionStart, so the brief is delivered with the prompt.
    read: ({ project_path }) => ({
      folders: [firstText(project_path)],
      cwd: firstText(project_path),
    }),
    example: (session, folder) => ({ session_id: session, project_path: folder }),
    injects: ["prompt"],
    lateBrief: ["prompt"],
    reply: commonReply,
    cap: ROOMY,
    unnamedStop: true,
  },
};
