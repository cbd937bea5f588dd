/** Factory Droid: the host's folders, and the format of its hook payloads and replies. */
import { firstText } from "../../system/json.ts";
import { commonReply } from "../shared/hooks/replies.ts";
import type { HookHost } from "../host.ts";

export const droidHooks: HookHost = {
  id: "droid",
  name: "Factory Droid",
  folders: (env) => [`${env.home}/.factory`],
  agentShell: { detectByProcess: true, detectByTranscript: true },
  dialect: {
    runsHooksOf: { from: ["claude"], variable: "FACTORY_PROJECT_DIR" },
    // Droid's working directory changes during a session, so the project variable comes first.
    readPayload: ({ cwd }, _event, { variables }) => ({
      folders: [firstText(variables.FACTORY_PROJECT_DIR, cwd)],
    }),
    contextEvents: ["session-start", "prompt"],
    reply: commonReply,
    maxContextBytes: 10_000,
  },
};
