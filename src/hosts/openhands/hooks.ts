/** OpenHands: its folders, and how its hooks speak. */
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { keyReply, ROOMY } from "../shared/hooks/replies.ts";
import { movable } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

/** The variable moves its servers and conversations, but not its hooks. */
export const home = (env: Environment): string =>
  movable(env, "OPENHANDS_PERSISTENCE_DIR", ".openhands");

export const openhandsHooks: HookHost = {
  id: "openhands",
  name: "OpenHands",
  folders: (env) => [...new Set([home(env), `${env.home}/.openhands`])],
  // Its agent works on a terminal, where AI_AGENT does not count unless it is listed.
  shell: { variables: ["AI_AGENT=openhands"] },
  dialect: {
    read: ({ working_dir, cwd }, _event, { variables }) => ({
      folders: [firstText(working_dir, cwd, variables.OPENHANDS_PROJECT_DIR)],
    }),
    example: (session, folder) => ({ session_id: session, working_dir: folder }),
    injects: ["prompt"],
    lateBrief: ["prompt"],
    reply: keyReply("additionalContext"),
    cap: ROOMY,
  },
};
