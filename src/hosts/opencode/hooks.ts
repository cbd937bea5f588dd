/** opencode: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { opencodeDialect } from "./dialect.ts";
import { xdgConfig, xdgData } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const opencodeHome = (env: Environment): string => `${xdgConfig(env)}/opencode`;

export const opencodeHooks: HookHost = {
  id: "opencode",
  name: "opencode",
  folders: (env) => [opencodeHome(env), `${xdgData(env)}/opencode`],
  // The user's own terminal in opencode's app inherits this variable too.
  agentShell: { nonTerminalVariables: ["OPENCODE"] },
  dialect: opencodeDialect,
  storesSessionsInDatabase: true,
};
