/** grok-cli: its folders, and how its hooks speak. */
import { SILENT } from "../shared/hooks/replies.ts";
import { inFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const grokCliHooks: HookHost = {
  id: "grok-cli",
  name: "grok-cli",
  folders: (env) => inFolder(`${env.home}/.grok`, "user-settings.json", "grok.db"),
  // It parses a hook's context and never uses it.
  dialect: { ...SILENT, ending: (failed) => ({ endedWell: !failed }) },
};
