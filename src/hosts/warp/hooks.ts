/** Warp: the host's name and folders. It has no hooks, but other hosts' hooks use these facts. */
import { localAppData, xdgConfig } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const warpHooks: HookHost = {
  id: "warp",
  name: "Warp",
  folders: (env) => [
    `${env.home}/.warp`,
    `${xdgConfig(env)}/warp-terminal`,
    `${localAppData(env)}/warp/Warp/config`,
  ],
  // Warp sets this variable only in runs of its Oz agent.
  agentShell: { variables: ["OZ_RUN_ID"] },
};
