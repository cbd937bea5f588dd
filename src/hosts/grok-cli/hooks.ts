/** grok-cli: the host's folders, and the format of its hook payloads and replies. */
import { CAPTURE_ONLY } from "../shared/hooks/replies.ts";
import { pathsInFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const grokCliHooks: HookHost = {
  id: "grok-cli",
  name: "grok-cli",
  folders: (env) => pathsInFolder(`${env.home}/.grok`, "user-settings.json", "grok.db"),
  // grok-cli parses the context that a hook returns, but never passes the context to the model.
  dialect: { ...CAPTURE_ONLY, readCommandEnding: (failed) => ({ endedWell: !failed }) },
};
