/** Helpers for finding a host's memory files. Every stop loads this file, so it has no parser. */
import { type Environment, isWithin } from "../../../system/environment.ts";
import { attempt, Failure } from "../../../system/errors.ts";
import { readText, statOf, unlessMissing } from "../../../system/files.ts";
import type { MemoryStore, SessionLocation } from "./store.ts";

/** The most files and folders that one store may hold. Claude Code itself reads 200. */
export const MAX_STORE_ENTRIES = 5000;
/** How many levels of subfolders are searched in a store that has subfolders. */
export const MAX_STORE_DEPTH = 4;
/** The size limit of a file that is read only to find or to place facts, such as settings. */
const MAX_SIDE_FILE_BYTES = 4 * 1024 * 1024;
/** Subfolders that hold a diary of the sessions, or notes that were put away. */
const SKIPPED_FOLDERS = /^_?(?:logs|sessions|archived?|node_modules)$/i;

export const pathToSlug = (path: string): string => path.replace(/[^A-Za-z0-9]/g, "-");

/** Reads a regular file. A missing, unreadable or oversized file, or a FIFO, gives empty text. */
export function readSideFile(path: string): string {
  const info = statOf(path);
  const isReadable = info?.isFile && info.size <= MAX_SIDE_FILE_BYTES;
  return (isReadable && attempt(() => readText(path))) || "";
}

/**
 * Lists the regular files in a store's folder that end in `suffix`, in order of path. The folder
 * may be a symlink. Symlinks inside the folder are not followed, because the folder may be part of
 * a cloned repository, whose links could lead to any of the user's files.
 *
 * Throws if the folder is over the limit, because files left off the list would count as deleted.
 */
export function filesInStore(root: string, depth = 0, suffix = ".md"): string[] {
  const files: string[] = [];
  let entryCount = 0;
  const visit = (folder: string, depthLeft: number): void =>
    unlessMissing(() => {
      for (const { name, isFile, isDirectory } of Deno.readDirSync(folder)) {
        if (++entryCount > MAX_STORE_ENTRIES) {
          throw new Failure("REFUSED", `${root} holds more than ${MAX_STORE_ENTRIES} files`);
        }
        if (name.startsWith(".")) continue;
        if (isFile && name.toLowerCase().endsWith(suffix)) files.push(`${folder}/${name}`);
        if (isDirectory && depthLeft > 0 && !SKIPPED_FOLDERS.test(name)) {
          visit(`${folder}/${name}`, depthLeft - 1);
        }
      }
    });
  visit(root, depth);
  return files.sort();
}

/** Lists a store that is a single file. The file may be a symlink, as dotfile managers make. */
export function fileIfRegular(path: string): string[] {
  return unlessMissing(() => Deno.statSync(path))?.isFile ? [path] : [];
}

/** Returns a store for each distinct path. */
export function storesAt(reach: MemoryStore["reach"], paths: string[]): MemoryStore[] {
  return [...new Set(paths)].map((path) => ({ path, reach }));
}

/** Returns the folders of a session's checkout after which a host may have named its store. */
export function checkoutFolders({ main, top, folder }: SessionLocation): string[] {
  return [...new Set([main, top, folder && isWithin(folder, top) ? folder : top])];
}

/** Spells a path as the programs of the platform do. */
export function nativePath(env: Environment, path: string): string {
  return env.platform === "windows" ? path.replaceAll("/", "\\") : path;
}
