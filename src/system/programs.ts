/** Finds executable programs on PATH. */
import { isAbsolute, join } from "pathe";
import type { Environment } from "./environment.ts";
import { statOf } from "./files.ts";

export function isRunnable(env: Environment, path: string): boolean {
  const info = statOf(path);
  return !!info?.isFile && (env.platform === "windows" || ((info.mode ?? 0o111) & 0o111) !== 0);
}

/**
 * Returns the folders on PATH, except relative folders, which could resolve to a repository's own
 * files.
 */
export function pathFolders(env: Environment): string[] {
  return (env.variables.PATH ?? "").split(env.platform === "windows" ? ";" : ":").filter(
    isAbsolute,
  );
}

/** Returns the path of every program with that name, in the order of the folders. */
export function findPrograms(env: Environment, name: string, folders = pathFolders(env)): string[] {
  const names = env.platform === "windows" ? [`${name}.exe`, `${name}.cmd`] : [name];
  return folders.flatMap((folder) => names.map((file) => join(folder, file)))
    .filter((path) => isRunnable(env, path));
}
