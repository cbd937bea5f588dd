/**
 * `Environment`, which describes the machine and the process, and helpers for paths that depend on
 * it.
 */
import { dirname, isAbsolute, join, normalize } from "pathe";
import { attempt, Failure } from "./errors.ts";
import { fromGitBashPath, resolvePath } from "./paths.ts";

/** The operating systems whose paths and shells differ. */
export type Platform = "linux" | "darwin" | "windows";

/**
 * The machine and the process that carryover runs in. Paths use forward slashes on every platform.
 */
export interface Environment {
  /** The operating system. */
  platform: Platform;
  /** The user's home folder. */
  home: string;
  /** Where the vault, the state and the bridge live: `$CARRYOVER_HOME` or `~/.carryover`. */
  carryoverHome: string;
  /** The working directory. */
  cwd: string;
  /** The environment variables. */
  variables: Readonly<Record<string, string | undefined>>;
  /** The time, in milliseconds since the epoch. */
  now(): number;
}

/** Converts Git Bash's spelling of a path on Windows, and changes no path on other systems. */
export const nativePath = (platform: Platform, path: string): string =>
  platform === "windows" ? fromGitBashPath(path) : path;

/** Resolves `path` from `base`. Two leading slashes mean a network share only on Windows. */
function resolveOn(platform: Platform, base: string, path: string): string {
  return resolvePath(
    base,
    platform === "windows" ? fromGitBashPath(path) : path.replace(/^\/+/, "/"),
  );
}

export function makeEnvironment(
  variables: Environment["variables"],
  platform: Platform,
  cwd: string,
): Environment {
  const customCarryoverHome = variables.CARRYOVER_HOME;
  // Git Bash sets HOME to a form that native programs cannot open.
  const homeVariable = (platform === "windows" && variables.USERPROFILE) || variables.HOME;
  // Some hosts start hooks and servers with no HOME at all.
  const homeFolder = homeVariable ||
    (customCarryoverHome && isAbsolute(customCarryoverHome)
      ? dirname(customCarryoverHome)
      : undefined);
  if (!homeFolder) {
    throw new Failure("FAILED", "Cannot find the home folder: set HOME (USERPROFILE on Windows)");
  }
  const home = resolveOn(platform, cwd, homeFolder);
  const carryoverHome = customCarryoverHome
    ? resolveOn(platform, cwd, expandHome(customCarryoverHome, home))
    : join(home, ".carryover");
  return { platform, home, carryoverHome, cwd: normalize(cwd), variables, now: Date.now };
}

function processVariables(): Environment["variables"] {
  const variables = Deno.env.toObject();
  // Windows ignores the case of variable names and spells this one `Path`.
  if (Deno.build.os === "windows") variables.PATH ??= Deno.env.get("PATH") ?? "";
  return variables;
}

/**
 * Returns this process's environment. `variables` overrides the process's environment variables.
 */
export function currentEnvironment(variables = processVariables()): Environment {
  const { os } = Deno.build;
  const platform = os === "windows" || os === "darwin" ? os : "linux";
  return makeEnvironment(variables, platform, attempt(Deno.cwd) ?? "/");
}

function expandHome(path: string, home: string): string {
  return /^~(?:$|[\\/])/.test(path) ? home + path.slice(1) : path;
}

/** Makes a path that the user typed absolute, and expands a leading `~`. */
export function absolutePath(env: Environment, path: string): string {
  return resolveOn(env.platform, env.cwd, expandHome(path, env.home));
}

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** Shortens the home folder at the start of a path to `~`. */
export function homeRelative(env: Environment, path: string): string {
  return isWithin(path, env.home) && env.home !== "/" ? `~${path.slice(env.home.length)}` : path;
}

/**
 * Converts a `file:` URL, or an editor's `/c:/…` spelling, to a path. A URL's host becomes
 * `//host`.
 */
export function pathFromUri(value: string): string {
  const url = value.startsWith("file:") ? attempt(() => new URL(value)) : undefined;
  const path = url &&
    attempt(() => (url.host && `//${url.host}`) + decodeURIComponent(url.pathname));
  return normalize((path ?? value).replace(/^\/(?=[A-Za-z]:)/, ""));
}
