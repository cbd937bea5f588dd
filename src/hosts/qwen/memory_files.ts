/** Finds Qwen Code's auto memory, and the global context file in which it saved memories before. */
import { absolutePath, type Environment } from "../../system/environment.ts";
import { contextFileStores } from "../gemini/memory_files.ts";
import {
  checkoutFolders,
  fileIfRegular,
  filesInStore,
  MAX_STORE_DEPTH,
  pathToSlug,
  storesAt,
} from "../shared/memory/files.ts";
import type { MemoryFiles, MemoryStore } from "../shared/memory/store.ts";
import { qwenHome } from "./hooks.ts";

/** Returns the folder that holds `projects/` and `memories/`. */
export function memoryRoot(env: Environment, transcript = ""): string {
  const { QWEN_CODE_MEMORY_BASE_DIR, QWEN_RUNTIME_DIR } = env.variables;
  // A setting can move the folder too, and the transcripts move with it.
  const transcriptRoot = /^.+(?=[\\/]projects[\\/][^\\/]+[\\/]chats[\\/])/.exec(transcript)?.[0];
  const root = QWEN_CODE_MEMORY_BASE_DIR || QWEN_RUNTIME_DIR || transcriptRoot;
  return root ? absolutePath(env, root) : qwenHome(env);
}

export const projectSlug = (env: Environment, folder: string): string =>
  pathToSlug(env.platform === "windows" ? folder.toLowerCase() : folder);

/** Returns the stores that Qwen Code shows in every project. */
export function userStores(env: Environment, root: string): MemoryStore[] {
  return [
    { path: `${root}/memories`, reach: "machine" },
    ...contextFileStores(qwenHome(env), "QWEN.md"),
  ];
}

export const qwenMemoryFiles: MemoryFiles = {
  storesOf(env, location) {
    const root = memoryRoot(env, location.transcript);
    const paths = checkoutFolders(location)
      .map((folder) => `${root}/projects/${projectSlug(env, folder)}/memory`);
    return [...storesAt("checkout", paths), ...userStores(env, root)];
  },
  filesIn: ({ path }) =>
    /\/memor(?:y|ies)$/.test(path) ? filesInStore(path, MAX_STORE_DEPTH) : fileIfRegular(path),
};
