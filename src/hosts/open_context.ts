import { loadConfig } from "../home/config.ts";
import type { Context } from "../home/context.ts";
import { NO_DEADLINE } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { requireReachable } from "../system/permissions.ts";
import { HOOK_HOSTS } from "./hooks.ts";

const COMMAND = { isHook: false, deadline: NO_DEADLINE };

/** The context for one call. Settings are read here, once, so the mode cannot change under it. */
export async function openContext(
  env: Environment,
  { isHook, deadline }: Pick<Context, "isHook" | "deadline"> = COMMAND,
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
