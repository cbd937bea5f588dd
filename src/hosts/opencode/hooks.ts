/** opencode: its folders, and how its hooks speak. */
import type { Environment } from "../../system/environment.ts";
import { opencodeDialect } from "./dialect.ts";
import { xdgConfig, xdgData } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const home = (env: Environment): string => `${xdgConfig(env)}/opencode`;

export const opencodeHooks: HookHost = {
  id: "opencode",
  name: "opencode",
  folders: (env) => [home(env), `${xdgData(env)}/opencode`],
  // The terminal that its app opens for the person inherits the variable.
  shell: { variablesOffTerminal: ["OPENCODE"] },
  dialect: opencodeDialect,
  storesSessionsInDatabase: true,
};
