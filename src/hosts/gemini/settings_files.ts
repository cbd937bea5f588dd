/** The settings files that Gemini CLI and its forks read. */
import { dirname } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { systemFolder } from "../shared/install/hook_switches.ts";

/**
 * Returns the paths of the settings files, lowest precedence first. `name` is the host's name, such
 * as "Gemini Cli", from which the host derives its environment variables and its system folder.
 */
export function geminiLayers(env: Environment, name: string, ...folders: string[]): string[] {
  const words = name.split(" ");
  const [prefix, plain] = [words.join("_").toUpperCase(), words.join("-").toLowerCase()];
  const usual = systemFolder(env, {
    linux: `/etc/${plain}`,
    darwin: `/Library/Application Support/${words.join("")}`,
    windows: ["ProgramData", plain],
  });
  const system = env.variables[`${prefix}_SYSTEM_SETTINGS_PATH`] || `${usual}/settings.json`;
  return [
    env.variables[`${prefix}_SYSTEM_DEFAULTS_PATH`] || `${dirname(system)}/system-defaults.json`,
    ...folders.map((folder) => `${folder}/settings.json`),
    system,
  ];
}
