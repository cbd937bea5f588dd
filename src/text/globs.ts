/** Matching a record's `paths` against files of the project. */
import { attempt } from "../system/errors.ts";
import { exists, listFolder } from "../system/files.ts";
import { LIMITS } from "../system/limits.ts";

export const tidy = (glob: string): string => glob.replace(/^\.?\//, "").replace(/\/$/, "");

/** macOS often writes "é" as "e" and an accent, while keyboards and models write one character. */
export const composed = (path: string): string => path.normalize("NFC");

/** The folders of a glob that come before its first wildcard, or all of it if it has none. */
export function fixedPart(written: string): string {
  const glob = tidy(written);
  const wildcard = glob.search(/[*?[{]/);
  return wildcard < 0 ? glob : glob.slice(0, glob.lastIndexOf("/", wildcard) + 1);
}

/** Each wildcard multiplies the work of a match that fails. */
export function isTooWild(glob: string): boolean {
  return (glob.match(/\*+|\{/g)?.length ?? 0) > LIMITS.globWildcards;
}

/** A path without wildcards names a file or a folder. Without a slash, it does so at any depth. */
function names(glob: string, path: string): boolean {
  return path === glob || path.startsWith(`${glob}/`) ||
    (!glob.includes("/") && path.endsWith(`/${glob}`));
}

/**
 * What a glob's fixed folders tell by themselves; undefined means "ask the library". Loading that
 * adds a tenth to a hook, and most globs are settled here.
 */
export function matchByFolder(glob: string, path: string): boolean | undefined {
  const fixed = fixedPart(glob);
  return !path.startsWith(fixed) ? false : glob === `${fixed}**` || undefined;
}

/** The items whose globs match one of `paths`. A glob without a slash matches at any depth. */
export async function matching<T extends { paths: string[] }>(
  items: T[],
  given: string[],
): Promise<Set<T>> {
  const paths = given.map(composed);
  const found = new Set<T>();
  let library: typeof import("./glob_library.ts") | undefined;
  for (const item of paths.length > 0 ? items : []) {
    for (const glob of item.paths.map(tidy).map(composed)) {
      const isWild = fixedPart(glob) !== glob && !isTooWild(glob);
      for (const path of paths) {
        const matches = names(glob, path) || isWild && (matchByFolder(glob, path) ??
              (library ??= await import("./glob_library.ts"))
                .isMatch(path, glob.includes("/") ? glob : `**/${glob}`));
        if (matches) found.add(item);
      }
    }
  }
  return found;
}

/** A path below `top` as the disk spells it, in whichever form of Unicode. Undefined if it is not there. */
export function spellingOnDisk(top: string, path: string): string | undefined {
  if (exists(`${top}/${path}`)) return path;
  if (!/[^ -~]/.test(path)) return undefined;
  const [, parent = "", name = "", slash = ""] = /^(.*\/)?([^/]+)(\/?)$/.exec(path) ?? [];
  const folder = name === "" ? undefined : spellingOnDisk(top, parent);
  if (folder === undefined) return undefined;
  const entry = attempt(() => listFolder(`${top}/${folder}`))
    ?.find((entry) => composed(entry.name) === composed(name));
  return entry && folder + entry.name + slash;
}

/** Whether `part`, the start of a glob, exists: below the top, or where an absolute glob says. */
export type PlaceTest = (written: string, part: string) => boolean;

/** A failed look is slow, so no path is looked at twice, and none below one that is missing. */
export function placeTest(top: string): PlaceTest {
  const seen = new Map([["", true]]);
  const has = (path: string): boolean => {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf("/")));
    if (!seen.has(path)) {
      seen.set(path, seen.get(parent) !== false && spellingOnDisk(top, path) !== undefined);
    }
    return !!seen.get(path);
  };
  return (written, part) => {
    if (has(part.replace(/\/$/, ""))) return true;
    if (written.startsWith("/")) return spellingOnDisk("", part) !== undefined;
    return /^[A-Za-z]:\//.test(part) && exists(part);
  };
}
