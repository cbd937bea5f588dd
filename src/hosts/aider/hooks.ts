/**
 * Aider: its name and folders. No hooks are installed for it, but other hosts' hooks load this
 * file.
 */
import { pathsInFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const aiderHooks: HookHost = {
  id: "aider",
  name: "Aider",
  folders: (env) => pathsInFolder(env.home, ".aider", ".aider.conf.yml"),
  agentShell: { variables: ["OR_APP_NAME=Aider"] },
};
