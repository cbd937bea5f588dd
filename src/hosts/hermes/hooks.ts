/** Hermes Agent: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { asFields, firstText } from "../../system/json.ts";
import { singleKeyReply } from "../shared/hooks/replies.ts";
import { readHookTool } from "../shared/hooks/tool_input.ts";
import { folderFromVariable, localAppData } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const hermesHome = (env: Environment): string =>
  env.platform === "windows" && !env.variables.HERMES_HOME
    ? `${localAppData(env)}/hermes`
    : folderFromVariable(env, "HERMES_HOME", ".hermes");

export const hermesHooks: HookHost = {
  id: "hermes",
  name: "Hermes Agent",
  folders: (env) => [hermesHome(env)],
  agentShell: { variables: ["HERMES_SESSION_ID"] },
  dialect: {
    readPayload(payload) {
      const { user_message, assistant_response, status = "ok", ...extra } = asFields(payload.extra);
      const succeeded = status === "ok" || status === "success";
      return {
        prompt: firstText(user_message),
        answer: firstText(assistant_response),
        tool: readHookTool({
          ...payload,
          tool_use_id: extra.tool_call_id,
          tool_response: extra.result,
          error: succeeded ? undefined : firstText(extra.error_message) ?? " ",
          is_interrupt: status === "blocked" || status === "cancelled",
        }),
      };
    },
    contextEvents: ["prompt"],
    lateBriefEvents: ["prompt"],
    reply: singleKeyReply("context"),
    maxContextBytes: 10_000,
    contextLastsOneTurn: true,
  },
};
