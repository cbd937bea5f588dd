/** Finds Gemini CLI's saved memories: the global context file, and each project's private folder. */
import { absolutePath, type Environment } from "../../system/environment.ts";
import { asFields, asTexts, parseJson } from "../../system/json.ts";
import {
  checkoutFolders,
  fileIfRegular,
  filesInStore,
  readSideFile,
  storesAt,
} from "../shared/memory/files.ts";
import type { MemoryFiles, MemoryStore } from "../shared/memory/store.ts";
import { geminiHome } from "./hooks.ts";

/** Matches `context.fileName`, or the older `contextFileName`, in settings that may have comments. */
const FILE_NAME_SETTING = /"(?:contextFileName|fileName)"\s*:\s*("[^"]*"|\[[^\]]*\])/;

/** Returns the global context files of Gemini CLI or of Qwen Code, which the user can rename. */
export function contextFileStores(home: string, defaultName: string): MemoryStore[] {
  const settings = readSideFile(`${home}/settings.json`).replace(/^[ \t]*\/\/.*/gm, "");
  const names = asTexts([parseJson(FILE_NAME_SETTING.exec(settings)?.[1] ?? "")].flat())
    .map((name) => name.trim()).filter((name) => /^[^\\/]+$/.test(name));
  return storesAt("machine", [defaultName, ...names].map((name) => `${home}/${name}`));
}

/** Returns the folders that hold `projects.json` and `tmp/`. The sandbox of macOS has its own. */
export function runtimeFolders(env: Environment): string[] {
  const home = geminiHome(env);
  return [home, ...env.platform === "darwin" ? [home.replace(/\.gemini$/, ".cache/$&")] : []];
}

/** Lists each folder in which Gemini CLI has been started, with that folder's private memory. */
export function registeredProjects(env: Environment): { folder: string; path: string }[] {
  return runtimeFolders(env).flatMap((root) => {
    const { projects } = asFields(parseJson(readSideFile(`${root}/projects.json`)));
    return Object.entries(asFields(projects)).flatMap(([folder, id]) =>
      typeof id === "string" && /^[\w-]+$/.test(id)
        ? { folder: absolutePath(env, folder), path: `${root}/tmp/${id}/memory` }
        : []
    );
  });
}

export const geminiMemoryFiles: MemoryFiles = {
  storesOf(env, location) {
    // On Windows the registry has the paths in lower case.
    const fold = (path: string): string => env.platform === "windows" ? path.toLowerCase() : path;
    const folders = checkoutFolders(location).map(fold);
    const paths = registeredProjects(env).filter(({ folder }) => folders.includes(fold(folder)))
      .map(({ path }) => path);
    const transcript = location.transcript ? absolutePath(env, location.transcript) : "";
    const sessionFolder = /^.+\/tmp\/[^/]+(?=\/chats\/)/.exec(transcript)?.[0];
    return [
      ...storesAt("checkout", [...paths, ...sessionFolder ? [`${sessionFolder}/memory`] : []]),
      ...contextFileStores(geminiHome(env), "GEMINI.md"),
    ];
  },
  filesIn: ({ path, reach }) => reach === "machine" ? fileIfRegular(path) : filesInStore(path),
};
