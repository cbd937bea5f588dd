/** JetBrains Junie: its folders, and how its hooks speak. */
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { commonReply, ROOMY } from "../shared/hooks/replies.ts";
import { movable } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const home = (env: Environment): string => movable(env, "JUNIE_HOME", ".junie");

export const junieHooks: HookHost = {
  id: "junie",
  name: "JetBrains Junie",
  folders: (env) => [home(env)],
  shell: { variables: ["JUNIE_SHIM_PATH"] },
  dialect: {
    // `cwd` is Junie's own home. What SessionStart prints is discarded.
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
