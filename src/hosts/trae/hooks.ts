/** Trae: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { commonReply, DEFAULT_MAX_CONTEXT_BYTES } from "../shared/hooks/replies.ts";
import { editorUserFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

/** Returns the folders of the international and the Chinese edition. Both may be installed. */
export const traeEditions = (env: Environment): { folder: string; editor: string }[] => [
  { folder: `${env.home}/.trae`, editor: editorUserFolder(env, "Trae") },
  { folder: `${env.home}/.trae-cn`, editor: editorUserFolder(env, "Trae CN") },
];

export const traeHooks: HookHost = {
  id: "trae",
  name: "Trae",
  folders: (env) => traeEditions(env).map(({ folder }) => folder),
  agentShell: { variables: ["TRAE_AI_SHELL_ID"] },
  dialect: {
    runsHooksOf: { from: ["claude"], variable: "TRAE_PROJECT_DIR" },
    readPayload: ({ cwd }, _event, { variables }) => ({
      folders: [firstText(cwd, variables.TRAE_PROJECT_DIR)],
    }),
    contextEvents: ["session-start", "prompt"],
    reply: commonReply,
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
  },
};
