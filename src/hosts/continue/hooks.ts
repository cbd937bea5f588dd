/**
 * Continue: its name and folders. No hooks are installed for it, but other hosts' hooks load this
 * file.
 */
import type { Environment } from "../../system/environment.ts";
import { movable } from "../shared/folders.ts";
import { type HookHost, NODE_PROCESSES } from "../host.ts";

export const continueHome = (env: Environment): string =>
  movable(env, "CONTINUE_GLOBAL_DIR", ".continue");

export const continueHooks: HookHost = {
  id: "continue",
  name: "Continue",
  folders: (env) => [continueHome(env)],
  // Continue sets no variable. A headless run writes its transcript only at the end, so the
  // transcript alone is not enough.
  shell: { processes: NODE_PROCESSES, knownByServer: true, knownByTranscript: true },
};
