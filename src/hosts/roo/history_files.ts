/** Where Roo Code keeps its tasks. */
import { absolutePath, type Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import { firstText, parseJson } from "../../system/json.ts";
import { taskFilesIn } from "../cline/history_files.ts";
import { editorUserFolders, globalStorages } from "../shared/history/editors.ts";

/**
 * Returns the custom storage folder in the editor's settings, if one is set. Uses a regular
 * expression, because the settings file may have comments.
 */
function customStorageFolders(env: Environment, editorUserFolder: string): string[] {
  const settings = attempt(() => readText(`${editorUserFolder}/settings.json`)) ?? "";
  const setting = /^(?![ \t]*\/\/).*?"roo-cline\.customStoragePath"\s*:\s*("(?:[^"\\]|\\.)*")/m;
  const path = firstText(parseJson(setting.exec(settings)?.[1] ?? ""));
  return path ? [absolutePath({ ...env, cwd: env.home }, path)] : [];
}

export function rooTaskFiles(env: Environment, userFolderList = editorUserFolders(env)): string[] {
  return userFolderList.flatMap((editorUserFolder) => [
    ...globalStorages(editorUserFolder).map((storage) => `${storage}/rooveterinaryinc.roo-cline`),
    ...customStorageFolders(env, editorUserFolder),
  ]).flatMap(taskFilesIn);
}
