/** Finding stores, and telling whose they are. */
import { basename } from "pathe";
import { findCheckout } from "../../../projects/checkout.ts";
import { absolutePath, type Environment } from "../../../system/environment.ts";
import { exists, realPath, statOf } from "../../../system/files.ts";
import { firstText } from "../../../system/json.ts";
import type { Clues, Store } from "../tool.ts";

export const isFolder = (path: string): boolean => !!statOf(path)?.isDirectory;

/** The stores at those of the paths that exist. */
export function storesAt(...paths: (string | undefined)[]): Store[] {
  return [...new Set(paths)].flatMap((path) => path && exists(path) ? { path } : []);
}

/** The first of a tool's variables and settings that is set, as an absolute path. */
export function configured(env: Environment, ...values: unknown[]): string | undefined {
  const value = firstText(...values);
  return value && absolutePath(env, value);
}

/** The first of these that exists below `path`, or else `path`: people name either. */
export function inside(path: string, ...names: string[]): string {
  return names.map((name) => `${path}/${name}`).find(exists) ?? path;
}

/** The clues of a store that is kept in its project. Elsewhere, as in Downloads, it names none. */
export function keptIn(env: Environment, folder: string): Clues {
  const { top, commonDir } = findCheckout(env, folder);
  return commonDir || top === realPath(env.cwd) ? { name: basename(top), folders: [top] } : {};
}
