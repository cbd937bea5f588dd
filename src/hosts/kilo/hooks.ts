/** Kilo CLI: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { opencodeDialect } from "../opencode/dialect.ts";
import { xdgConfig, xdgData } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const kiloHome = (env: Environment): string => `${xdgConfig(env)}/kilo`;

export const kiloHooks: HookHost = {
  id: "kilo",
  name: "Kilo CLI",
  folders: (env) => [kiloHome(env), `${xdgData(env)}/kilo`, `${env.home}/.kilo`],
  // The user's own terminal in Kilo's app inherits this variable too.
  agentShell: { nonTerminalVariables: ["KILO"] },
  dialect: opencodeDialect,
  storesSessionsInDatabase: true,
};
