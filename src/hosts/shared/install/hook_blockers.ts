/** Finds the settings that disable a host's hooks, across config files that override each other. */
import { findCheckout } from "../../../projects/checkout.ts";
import { type Environment, isWithin } from "../../../system/environment.ts";
import { realPath } from "../../../system/files.ts";
import type { HookBlocker, Site } from "../../host.ts";
import { blockersInFiles } from "./artifact_builders.ts";

/**
 * Returns a hook blocker for each file whose setting `key` disables hooks and is not overridden. A
 * later file in `paths` overrides an earlier one. `isOff` returns true or false, or any other value
 * for a file that does not have the setting.
 */
export function blockersInLayers(
  paths: string[],
  key: string,
  isOff: (path: string) => unknown,
): HookBlocker[] {
  const lastEnabledIndex = paths.findLastIndex((path) => isOff(path) === false);
  return blockersInFiles(paths.slice(lastEnabledIndex + 1), key, (path) => isOff(path) === true);
}

/** Negates a boolean setting. Returns undefined for any other value. */
export const negated = (value: unknown): boolean | undefined =>
  typeof value === "boolean" ? !value : undefined;

/** Whether a value of `strictPluginOnlyCustomization` allows only plugins to define hooks. */
export const allowsOnlyPluginHooks = (value: unknown): unknown =>
  Array.isArray(value) ? value.includes("hooks") : value;

/**
 * Returns the root of the current project. The project's settings also apply to hooks that are
 * installed in the home folder.
 */
export function currentProjectRoot({ env, local, root }: Site): string {
  return local ? root : findCheckout(env, env.cwd).top;
}

/**
 * Returns the hook blockers for a session that starts in the project's root or in the working
 * directory, without duplicates.
 */
export function blockersForStartFolders(
  site: Site,
  blockersIn: (start: string) => HookBlocker[],
): HookBlocker[] {
  const [top, cwd] = [currentProjectRoot(site), realPath(site.env.cwd)];
  const blockers = (isWithin(cwd, top) ? [top, cwd] : [top]).flatMap(blockersIn);
  return [...new Map(blockers.map((blocker) => [blocker.message, blocker])).values()];
}

/** Returns a machine-wide config folder. On Windows it is below `ProgramFiles` or `ProgramData`. */
export function systemFolder(
  { platform, variables }: Environment,
  byPlatform: { linux: string; darwin: string; windows: ["ProgramFiles" | "ProgramData", string] },
): string {
  if (platform !== "windows") return byPlatform[platform];
  const [variable, name] = byPlatform.windows;
  const defaultParent = variable === "ProgramFiles" ? "C:/Program Files" : "C:/ProgramData";
  return `${variables[variable]?.replaceAll("\\", "/") || defaultParent}/${name}`;
}
