/** Aider: its name and folders. It gets no hooks, but the hooks of other hosts load this file. */
import { inFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const aiderHooks: HookHost = {
  id: "aider",
  name: "Aider",
  folders: (env) => inFolder(env.home, ".aider", ".aider.conf.yml"),
  shell: { variables: ["OR_APP_NAME=Aider"] },
};
