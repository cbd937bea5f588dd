/** The settings files that Gemini CLI and its forks read. */
import { dirname } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { systemFolder } from "../shared/install/hook_blockers.ts";

/**
 * Returns the paths of the settings files, lowest precedence first. `name` is the host's name, such
 * as "Gemini Cli", from which the host derives its environment variables and its system folder.
 */
export function geminiSettingsFiles(
  env: Environment,
  name: string,
  ...folders: string[]
): string[] {
  const words = name.split(" ");
  const [variablePrefix, folderName] = [
    words.join("_").toUpperCase(),
    words.join("-").toLowerCase(),
  ];
  const defaultSystemFolder = systemFolder(env, {
    linux: `/etc/${folderName}`,
    darwin: `/Library/Application Support/${words.join("")}`,
    windows: ["ProgramData", folderName],
  });
  const systemSettings = env.variables[`${variablePrefix}_SYSTEM_SETTINGS_PATH`] ||
    `${defaultSystemFolder}/settings.json`;
  return [
    env.variables[`${variablePrefix}_SYSTEM_DEFAULTS_PATH`] ||
    `${dirname(systemSettings)}/system-defaults.json`,
    ...folders.map((folder) => `${folder}/settings.json`),
    systemSettings,
  ];
}
