/**
 * Devin CLI and Devin Local: the host's folders, and the format of its hook payloads and replies.
 */
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { commonReply, DEFAULT_MAX_CONTEXT_BYTES } from "../shared/hooks/replies.ts";
import { appData, xdgConfig } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const devinHome = (env: Environment): string =>
  `${env.platform === "windows" ? appData(env) : xdgConfig(env)}/devin`;

export const devinHooks: HookHost = {
  id: "devin",
  name: "Devin CLI and Devin Local",
  folders: (env) => [devinHome(env)],
  dialect: {
    runsHooksOf: { from: ["claude"], variable: "DEVIN_PROJECT_DIR" },
    readPayload: ({ cwd }, _event, { variables }) => ({
      folders: [firstText(variables.DEVIN_PROJECT_DIR, cwd)],
      transcript: undefined,
    }),
    contextEvents: ["session-start", "prompt"],
    reply: commonReply,
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
    compactionSignal: "pre-compact",
  },
};
