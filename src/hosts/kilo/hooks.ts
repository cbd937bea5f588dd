/** Kilo CLI: its folders, and how its hooks speak. */
import type { Environment } from "../../system/environment.ts";
import { opencodeDialect } from "../opencode/dialect.ts";
import { xdgConfig, xdgData } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const home = (env: Environment): string => `${xdgConfig(env)}/kilo`;

export const kiloHooks: HookHost = {
  id: "kilo",
  name: "Kilo CLI",
  folders: (env) => [home(env), `${xdgData(env)}/kilo`, `${env.home}/.kilo`],
  // The terminal that its app opens for the person inherits the variable.
  shell: { variablesOffTerminal: ["KILO"] },
  dialect: opencodeDialect,
  storesSessionsInDatabase: true,
};
