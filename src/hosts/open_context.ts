/** Creates the `Context` that a command or a hook passes to everything it calls. */

import { loadConfig } from "../home/config.ts";
import type { Context } from "../home/context.ts";
import { NO_DEADLINE } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { requireReachable } from "../system/permissions.ts";
import { HOOK_HOSTS } from "./hooks.ts";

const COMMAND_DEFAULTS = { isHook: false, deadline: NO_DEADLINE };

/**
 * Creates the context for one command or hook call. Settings are read once, here, so the mode
 * cannot change in the middle of the call.
 */
export async function openContext(
  env: Environment,
  { isHook, deadline }: Pick<Context, "isHook" | "deadline"> = COMMAND_DEFAULTS,
): Promise<Context> {
  requireReachable(env.carryoverHome);
  let folders: string[] | undefined;
  return {
    env,
    config: await loadConfig(env, isHook),
    isHook,
    deadline,
    hostFolders: () => folders ??= HOOK_HOSTS.flatMap((host) => host.folders(env)),
  };
}
