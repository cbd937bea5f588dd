/** Finding the settings that switch a host's hooks off, in files that override each other. */
import { findCheckout } from "../../../projects/checkout.ts";
import { type Environment, isWithin } from "../../../system/environment.ts";
import { realPath } from "../../../system/files.ts";
import type { Gate, Site } from "../../host.ts";
import { switchedOff } from "./artifact_builders.ts";

/**
 * The gates of a switch that several files may set, where a later file overrides an earlier one.
 * `isOff` gives true, false, or anything else for a file that does not say.
 */
export function offInLayers(
  paths: string[],
  key: string,
  isOff: (path: string) => unknown,
): Gate[] {
  const lastOn = paths.findLastIndex((path) => isOff(path) === false);
  return switchedOff(paths.slice(lastOn + 1), key, (path) => isOff(path) === true);
}

/** The opposite of a setting that switches hooks on, if it is set. */
export const negated = (value: unknown): boolean | undefined =>
  typeof value === "boolean" ? !value : undefined;

/** Whether a value of `strictPluginOnlyCustomization` leaves hooks to plugins alone. */
export const locksHooks = (value: unknown): unknown =>
  Array.isArray(value) ? value.includes("hooks") : value;

/** The top of the project here. Its settings also govern hooks that are installed in the home folder. */
export function projectTop({ env, local, root }: Site): string {
  return local ? root : findCheckout(env, env.cwd).top;
}

/** The gates of a session that starts at the project's top, and of one in the working directory. */
export function whereverStarted(site: Site, gatesIn: (start: string) => Gate[]): Gate[] {
  const [top, cwd] = [projectTop(site), realPath(site.env.cwd)];
  const gates = (isWithin(cwd, top) ? [top, cwd] : [top]).flatMap(gatesIn);
  return [...new Map(gates.map((gate) => [gate.message, gate])).values()];
}

/** A folder for the whole machine. On Windows it lies in the folder that a variable names. */
export function systemFolder(
  { platform, variables }: Environment,
  places: { linux: string; darwin: string; windows: ["ProgramFiles" | "ProgramData", string] },
): string {
  if (platform !== "windows") return places[platform];
  const [variable, name] = places.windows;
  const usual = variable === "ProgramFiles" ? "C:/Program Files" : "C:/ProgramData";
  return `${variables[variable]?.replaceAll("\\", "/") || usual}/${name}`;
}
