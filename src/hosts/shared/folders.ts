/** Builds the paths of the folders in which hosts keep their settings and data. */
import { absolutePath, type Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { exists, listNames } from "../../system/files.ts";

/** Returns the folder that an environment variable names, or else `~/<fallback>`. */
export function folderFromVariable(env: Environment, variable: string, fallback: string): string {
  const override = env.variables[variable];
  return override ? absolutePath(env, override) : `${env.home}/${fallback}`.replace(/\/$/, "");
}

export function xdgConfig(env: Environment): string {
  return folderFromVariable(env, "XDG_CONFIG_HOME", ".config");
}

export function xdgData(env: Environment): string {
  return folderFromVariable(env, "XDG_DATA_HOME", ".local/share");
}

export function appData(env: Environment): string {
  return folderFromVariable(env, "APPDATA", "AppData/Roaming");
}

export function localAppData(env: Environment): string {
  return folderFromVariable(env, "LOCALAPPDATA", "AppData/Local");
}

/** Returns the `User` settings folder of VS Code or of an editor that is based on it. */
export function editorUserFolder(env: Environment, editor: string): string {
  const parent = {
    linux: xdgConfig(env),
    darwin: `${env.home}/Library/Application Support`,
    windows: appData(env),
  }[env.platform];
  return `${parent}/${editor}/User`;
}

/** Returns `alternative` if that path exists, and otherwise `usual`. */
export function preferIfExists(usual: string, alternative: string): string {
  return exists(alternative) ? alternative : usual;
}

export function pathsInFolder(folder: string, ...names: string[]): string[] {
  return names.map((name) => `${folder}/${name}`);
}

/** Returns the names in a folder, or an empty list if the folder is missing or unreadable. */
export function namesIfReadable(folder: string, suffix?: string): string[] {
  return exists(folder) ? attempt(() => listNames(folder, suffix)) ?? [] : [];
}
