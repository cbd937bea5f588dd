/** Finds the folders of Claude Code's auto memory. */
import { absolutePath, type Environment, isWithin } from "../../system/environment.ts";
import { asFields, asText, parseJson } from "../../system/json.ts";
import {
  checkoutFolders,
  filesInStore,
  MAX_STORE_DEPTH,
  nativePath,
  readSideFile,
  storesAt,
} from "../shared/memory/files.ts";
import type { MemoryFiles, MemoryStore } from "../shared/memory/store.ts";
import { claudeHome } from "./hooks.ts";
import { projectFolderName } from "./project_folder.ts";

/** Returns the folders that have a `projects/<name>/memory` for each project. */
export function memoryRoots(env: Environment): string[] {
  const override = env.variables.CLAUDE_CODE_REMOTE_MEMORY_DIR;
  return [claudeHome(env), ...override ? [absolutePath(env, override)] : []];
}

/**
 * Returns the store that `autoMemoryDirectory` names in the user's settings, which all projects
 * share. Claude Code ignores a relative path. A repository's settings are never read.
 */
export function sharedStores(env: Environment): MemoryStore[] {
  const settings = asFields(parseJson(readSideFile(`${claudeHome(env)}/settings.json`)));
  const setting = asText(settings.autoMemoryDirectory);
  if (!/^(?:~|[A-Za-z]:)?[\\/]/.test(setting)) return [];
  const path = absolutePath(env, setting);
  const overlapsOtherFiles = isWithin(env.home, path) ||
    isWithin(path, `${claudeHome(env)}/projects`);
  return overlapsOtherFiles ? [] : [{ path, reach: "machine" }];
}

/** Returns the names that Claude Code may give a folder. On macOS it composes accents first. */
export function projectFolderNames(env: Environment, folder: string): string[] {
  const path = nativePath(env, folder);
  return [path, path.normalize("NFC")].map(projectFolderName);
}

/** Whether a name below `projects/` encodes a path. `CLAUDE_CODE_PROJECT_DIR_NAME` sets others. */
export const encodesPath = (name: string): boolean => /^(?:[A-Za-z]-)?-/.test(name);

export const claudeMemoryFiles: MemoryFiles = {
  storesOf(env, location) {
    // Memory is named after the main checkout, and a transcript after the session's first folder.
    // A session may have left that folder for another project, so the memory beside the transcript
    // counts only if its name fits this checkout or was chosen by the user.
    const [, transcriptRoot, transcriptName] = /^(.+)\/projects\/([^/]+)\/[^/]+$/.exec(
      location.transcript ? absolutePath(env, location.transcript) : "",
    ) ?? [];
    const names = checkoutFolders(location).flatMap((folder) => projectFolderNames(env, folder));
    if (transcriptName && !encodesPath(transcriptName)) names.push(transcriptName);
    const paths = [...memoryRoots(env), ...transcriptRoot ? [transcriptRoot] : []]
      .flatMap((root) => names.map((name) => `${root}/projects/${name}/memory`));
    return [...storesAt("checkout", paths), ...sharedStores(env)];
  },
  filesIn: ({ path }) => filesInStore(path, MAX_STORE_DEPTH),
};
