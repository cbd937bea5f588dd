/**
 * Continue: its name and folders. No hooks are installed for it, but other hosts' hooks load this
 * file.
 */
import type { Environment } from "../../system/environment.ts";
import { folderFromVariable } from "../shared/folders.ts";
import { type HookHost, NODE_PROCESS_NAMES } from "../host.ts";

export const continueHome = (env: Environment): string =>
  folderFromVariable(env, "CONTINUE_GLOBAL_DIR", ".continue");

export const continueHooks: HookHost = {
  id: "continue",
  name: "Continue",
  folders: (env) => [continueHome(env)],
  // Continue sets no variable. A headless run writes its transcript only at the end, so the
  // transcript alone is not enough.
  agentShell: {
    processNames: NODE_PROCESS_NAMES,
    detectByMcpServer: true,
    detectByTranscript: true,
  },
};
