/** Looking for the files that a glob names in a work tree. */
import { basename } from "pathe";
import { type Deadline, isPast } from "../system/deadline.ts";
import { attempt } from "../system/errors.ts";
import { listFolder } from "../system/files.ts";
import { isMatch } from "../text/glob_library.ts";
import {
  composed,
  fixedPart,
  isTooWild,
  type PlaceTest,
  spellingOnDisk,
  tidy,
} from "../text/globs.ts";

/** No record is about a file of that name in one of these. */
const SKIPPED = new Set([".git", "node_modules"]);

/** A path that the glob names, false if there is none, or undefined if time ran out. */
export type Finder = (glob: string) => string | false | undefined;

/** Each folder is read at most once, and only as far as it takes. */
export function fileFinder(top: string, has: PlaceTest, deadline: Deadline): Finder {
  const folders = new Map<string, Deno.DirEntry[]>();
  const search = (start: string, matches: (path: string) => boolean): ReturnType<Finder> => {
    const queue = [start];
    for (const folder of queue) {
      if (isPast(deadline)) return undefined;
      const entries = folders.get(folder) ?? attempt(() => listFolder(`${top}/${folder}`)) ?? [];
      folders.set(folder, entries);
      for (const { name, isDirectory } of entries) {
        if (matches(folder + name)) return folder + name;
        if (isDirectory && !SKIPPED.has(name)) queue.push(`${folder}${name}/`);
      }
    }
    return false;
  };

  // One walk serves all the bare names.
  let byName: Map<string, string> | undefined;
  let isWhole = false;
  const findName = (name: string): ReturnType<Finder> => {
    if (!byName) {
      const seen = byName = new Map();
      isWhole = search("", (path) => !seen.set(composed(basename(path)), path)) === false;
    }
    return byName.get(composed(name)) ?? (isWhole ? false : undefined);
  };

  return (written) => {
    const glob = tidy(written);
    const fixed = fixedPart(glob);
    if (has(written, glob)) return spellingOnDisk(top, glob) ?? glob;
    if (fixed === glob) return glob.includes("/") ? false : findName(glob);
    if (!has(written, fixed)) return false;
    // Outside the work tree, nothing is searched.
    const start = spellingOnDisk(top, fixed);
    if (start === undefined || isTooWild(glob)) return undefined;
    const pattern = glob.includes("/") ? glob : `**/${glob}`;
    return search(start, (path) => isMatch(path, pattern));
  };
}
