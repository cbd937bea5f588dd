/** Zed: the host's name and folders. It has no hooks, but other hosts' hooks use these facts. */
import type { Environment } from "../../system/environment.ts";
import { appData, xdgConfig } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const zedHome = (env: Environment): string =>
  ({
    windows: `${appData(env)}/Zed`,
    darwin: `${env.home}/.config/zed`,
    linux: `${xdgConfig(env)}/zed`,
  })[env.platform];

export const zedHooks: HookHost = {
  id: "zed",
  name: "Zed",
  folders: (env) => [zedHome(env)],
};
