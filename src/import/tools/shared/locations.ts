/** Helpers for finding another tool's stores, and the project that a store belongs to. */
import { basename } from "pathe";
import { findCheckout } from "../../../projects/checkout.ts";
import { absolutePath, type Environment } from "../../../system/environment.ts";
import { exists, realPath, statOf } from "../../../system/files.ts";
import { firstText } from "../../../system/json.ts";
import type { ProjectClues, ToolStore } from "../tool.ts";

export const isFolder = (path: string): boolean => !!statOf(path)?.isDirectory;

/** Returns a store for each of the paths that exists. */
export function existingStores(...paths: (string | undefined)[]): ToolStore[] {
  return [...new Set(paths)].flatMap((path) => path && exists(path) ? { path } : []);
}

/** Returns the first of the values that is set, as an absolute path. */
export function configuredPath(env: Environment, ...values: unknown[]): string | undefined {
  const value = firstText(...values);
  return value && absolutePath(env, value);
}

/**
 * Returns the first of `names` that exists below `path`, or else `path`. A user may name either the
 * store or the folder that contains it.
 */
export function childOrSelf(path: string, ...names: string[]): string {
  return names.map((name) => `${path}/${name}`).find(exists) ?? path;
}

/**
 * Returns the project clues for a store that lives inside its project. They are empty if `folder`
 * is neither in a repository nor the working folder, such as a copy in Downloads.
 */
export function cluesOfFolder(env: Environment, folder: string): ProjectClues {
  const { top, commonDir } = findCheckout(env, folder);
  return commonDir || top === realPath(env.cwd) ? { name: basename(top), folders: [top] } : {};
}
