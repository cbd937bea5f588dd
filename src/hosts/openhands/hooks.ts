/** OpenHands: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { DEFAULT_MAX_CONTEXT_BYTES, singleKeyReply } from "../shared/hooks/replies.ts";
import { folderFromVariable } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

/** The folder of MCP settings and conversations. The variable does not move the hooks file. */
export const openhandsHome = (env: Environment): string =>
  folderFromVariable(env, "OPENHANDS_PERSISTENCE_DIR", ".openhands");

export const openhandsHooks: HookHost = {
  id: "openhands",
  name: "OpenHands",
  folders: (env) => [...new Set([openhandsHome(env), `${env.home}/.openhands`])],
  // The agent's commands run in a terminal, where AI_AGENT is ignored unless a host lists it here.
  agentShell: { variables: ["AI_AGENT=openhands"] },
  dialect: {
    readPayload: ({ working_dir, cwd }, _event, { variables }) => ({
      folders: [firstText(working_dir, cwd, variables.OPENHANDS_PROJECT_DIR)],
    }),
    examplePayload: (session, folder) => ({ session_id: session, working_dir: folder }),
    contextEvents: ["prompt"],
    lateBriefEvents: ["prompt"],
    reply: singleKeyReply("additionalContext"),
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
  },
};
