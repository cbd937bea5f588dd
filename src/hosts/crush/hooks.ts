/**
 * Crush: its name and folders. No hooks are installed for it, but other hosts' hooks load this
 * file.
 */
import type { Environment } from "../../system/environment.ts";
import { localAppData, xdgConfig, xdgData } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const crushHome = (env: Environment): string => `${xdgConfig(env)}/crush`;
export const crushDataFolder = (env: Environment): string =>
  `${env.platform === "windows" ? localAppData(env) : xdgData(env)}/crush`;

export const crushHooks: HookHost = {
  id: "crush",
  name: "Crush",
  folders: (env) => [crushHome(env), crushDataFolder(env)],
  storesSessionsInDatabase: true,
  // The tested version does not set the variable yet.
  agentShell: { variables: ["CRUSH"], detectByProcess: true },
};
