/** Searches a work tree for a file that matches a glob. */
import { basename } from "pathe";
import { type Deadline, isPast } from "../system/deadline.ts";
import { attempt } from "../system/errors.ts";
import { listFolder } from "../system/files.ts";
import { matchesGlob } from "../text/glob_library.ts";
import {
  hasTooManyWildcards,
  literalPrefixOf,
  normaliseGlob,
  type PrefixExistsTest,
  spellingOnDisk,
  toNfc,
} from "../text/globs.ts";

/** Folders that are not searched, because records are not about the files in them. */
const SKIPPED_FOLDERS = new Set([".git", ".jj", "node_modules"]);

/** Returns a path that the glob matches, false if there is none, or undefined if time ran out. */
export type Finder = (glob: string) => string | false | undefined;

/**
 * Makes a finder that searches breadth first, stops at the first match, and lists each folder once.
 */
export function fileFinder(top: string, pathExists: PrefixExistsTest, deadline: Deadline): Finder {
  const folders = new Map<string, Deno.DirEntry[]>();
  const search = (start: string, matches: (path: string) => boolean): ReturnType<Finder> => {
    const queue = [start];
    for (const folder of queue) {
      if (isPast(deadline)) return undefined;
      const entries = folders.get(folder) ?? attempt(() => listFolder(`${top}/${folder}`)) ?? [];
      folders.set(folder, entries);
      for (const { name, isDirectory } of entries) {
        if (matches(folder + name)) return folder + name;
        if (isDirectory && !SKIPPED_FOLDERS.has(name)) queue.push(`${folder}${name}/`);
      }
    }
    return false;
  };

  // One walk indexes all file names, for the globs that are just a name.
  let pathsByName: Map<string, string> | undefined;
  let isIndexComplete = false;
  const findName = (name: string): ReturnType<Finder> => {
    if (!pathsByName) {
      const seen = pathsByName = new Map();
      isIndexComplete = search("", (path) => !seen.set(toNfc(basename(path)), path)) === false;
    }
    return pathsByName.get(toNfc(name)) ?? (isIndexComplete ? false : undefined);
  };

  return (storedGlob) => {
    const glob = normaliseGlob(storedGlob);
    const fixedPrefix = literalPrefixOf(glob);
    if (pathExists(storedGlob, glob)) return spellingOnDisk(top, glob) ?? glob;
    if (fixedPrefix === glob) return glob.includes("/") ? false : findName(glob);
    if (!pathExists(storedGlob, fixedPrefix)) return false;
    // Outside the work tree, nothing is searched.
    const start = spellingOnDisk(top, fixedPrefix);
    if (start === undefined || hasTooManyWildcards(glob)) return undefined;
    const pattern = glob.includes("/") ? glob : `**/${glob}`;
    return search(start, (path) => matchesGlob(path, pattern));
  };
}
