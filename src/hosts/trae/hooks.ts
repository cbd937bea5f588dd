/** Trae: its folders, and how its hooks speak. */
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { commonReply, ROOMY } from "../shared/hooks/replies.ts";
import { editorFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

/** The international and the Chinese build. Both may be present. */
export const builds = (env: Environment): { folder: string; editor: string }[] => [
  { folder: `${env.home}/.trae`, editor: editorFolder(env, "Trae") },
  { folder: `${env.home}/.trae-cn`, editor: editorFolder(env, "Trae CN") },
];

export const traeHooks: HookHost = {
  id: "trae",
  name: "Trae",
  folders: (env) => builds(env).map(({ folder }) => folder),
  shell: { variables: ["TRAE_AI_SHELL_ID"] },
  dialect: {
    borrows: { from: ["claude"], variable: "TRAE_PROJECT_DIR" },
    read: ({ cwd }, _event, { variables }) => ({
      folders: [firstText(cwd, variables.TRAE_PROJECT_DIR)],
    }),
    injects: ["session-start", "prompt"],
    reply: commonReply,
    cap: ROOMY,
  },
};
