/** Windsurf Cascade: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { asFields, firstText } from "../../system/json.ts";
import { CAPTURE_ONLY } from "../shared/hooks/replies.ts";
import type { HookHost } from "../host.ts";

export const windsurfHome = (env: Environment): string => `${env.home}/.codeium/windsurf`;

export const windsurfHooks: HookHost = {
  id: "windsurf",
  name: "Windsurf Cascade",
  folders: (env) => [windsurfHome(env)],
  agentShell: { variables: ["WINDSURF_CASCADE_TERMINAL"] },
  dialect: {
    ...CAPTURE_ONLY,
    // The payload does not name the workspace, but hooks start in the workspace's root folder.
    readPayload: ({ trajectory_id, tool_info }, _event, env) => ({
      session: firstText(trajectory_id),
      folders: [firstText(asFields(tool_info).cwd) ?? env.cwd],
      transcript: firstText(asFields(tool_info).transcript_path),
    }),
  },
};
