/** Goose: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { CAPTURE_ONLY } from "../shared/hooks/replies.ts";
import { appData, xdgConfig } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const gooseHome = (env: Environment): string =>
  env.platform === "windows" ? `${appData(env)}/Block/goose/config` : `${xdgConfig(env)}/goose`;

export const gooseHooks: HookHost = {
  id: "goose",
  name: "Goose",
  folders: (env) => [gooseHome(env)],
  agentShell: { variables: ["GOOSE_TERMINAL"], processNames: ["goose", "goosed"] },
  dialect: {
    ...CAPTURE_ONLY,
    readCommandEnding: (failed) => ({ endedWell: !failed }),
    // Only tool events include the folder. Other hooks run in Goose's working directory.
    readPayload: ({ working_dir, cwd }, _event, env) => ({
      folders: [firstText(working_dir, cwd) ?? env.cwd],
    }),
  },
};
