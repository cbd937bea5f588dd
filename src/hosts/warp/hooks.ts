/** Warp: its name and folders, which other hosts' hooks need to know. */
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
  // Only its Oz runs set this.
  shell: { variables: ["OZ_RUN_ID"] },
};
