/** Continue: its name and folders, which other hosts' hooks need to know. */
import type { Environment } from "../../system/environment.ts";
import { movable } from "../shared/folders.ts";
import { type HookHost, NODE_PROCESSES } from "../host.ts";

export const home = (env: Environment): string => movable(env, "CONTINUE_GLOBAL_DIR", ".continue");

export const continueHooks: HookHost = {
  id: "continue",
  name: "Continue",
  folders: (env) => [home(env)],
  // It sets no variable, and a headless run writes its transcript only at the end.
  shell: { processes: NODE_PROCESSES, knownByServer: true, knownByTranscript: true },
};
