/** Factory Droid: the host's folders, and the format of its hook payloads and replies. */
import { firstText } from "../../system/json.ts";
import { commonReply } from "../shared/hooks/replies.ts";
import type { HookHost } from "../host.ts";

export const droidHooks: HookHost = {
  id: "droid",
  name: "Factory Droid",
  folders: (env) => [`${env.home}/.factory`],
  shell: { knownByProcess: true, knownByTranscript: true },
  dialect: {
    borrows: { from: ["claude"], variable: "FACTORY_PROJECT_DIR" },
    // Droid's working directory changes during a session, so the project variable comes first.
    read: ({ cwd }, _event, { variables }) => ({
      folders: [firstText(variables.FACTORY_PROJECT_DIR, cwd)],
    }),
    injects: ["session-start", "prompt"],
    reply: commonReply,
    cap: 10_000,
  },
};
