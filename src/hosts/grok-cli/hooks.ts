/** grok-cli: the host's folders, and the format of its hook payloads and replies. */
import { SILENT } from "../shared/hooks/replies.ts";
import { inFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const grokCliHooks: HookHost = {
  id: "grok-cli",
  name: "grok-cli",
  folders: (env) => inFolder(`${env.home}/.grok`, "user-settings.json", "grok.db"),
  // grok-cli parses the context that a hook returns, but never passes the context to the model.
  dialect: { ...SILENT, ending: (failed) => ({ endedWell: !failed }) },
};
