/** Matches the globs in a record's `paths` against the project's files. */
import { attempt } from "../system/errors.ts";
import { exists, listFolder } from "../system/files.ts";
import { LIMITS } from "../system/limits.ts";

/** Removes a leading `./` or `/`, and a trailing slash. */
export const normaliseGlob = (glob: string): string =>
  glob.replace(/^\.?\//, "").replace(/\/$/, "");

/**
 * Normalises a path to NFC. macOS often stores "é" as "e" and a combining accent, while keyboards
 * and models write one character.
 */
export const toNfc = (path: string): string => path.normalize("NFC");

/**
 * Returns the folders before a glob's first wildcard (`src/` for `src/*.ts`), or the whole glob if
 * it has no wildcard.
 */
export function literalPrefixOf(rawGlob: string): string {
  const glob = normaliseGlob(rawGlob);
  const wildcard = glob.search(/[*?[{]/);
  return wildcard < 0 ? glob : glob.slice(0, glob.lastIndexOf("/", wildcard) + 1);
}

/** Whether a glob is too costly to match. Each wildcard multiplies the work of a failing match. */
export function hasTooManyWildcards(glob: string): boolean {
  return (glob.match(/\*+|\{/g)?.length ?? 0) > LIMITS.globWildcards;
}

/**
 * Whether `glob`, read literally, is the path or one of its parent folders. A glob without a slash
 * also matches a file of that name at any depth.
 */
function matchesLiterally(glob: string, path: string): boolean {
  return path === glob || path.startsWith(`${glob}/`) ||
    (!glob.includes("/") && path.endsWith(`/${glob}`));
}

/**
 * Tries to decide a match from the glob's fixed prefix alone. Returns undefined if the glob library
 * must decide. Loading the library makes a hook a tenth slower, and most globs are decided here.
 */
export function matchByPrefix(glob: string, path: string): boolean | undefined {
  const fixed = literalPrefixOf(glob);
  return !path.startsWith(fixed) ? false : glob === `${fixed}**` || undefined;
}

/**
 * Returns the items that have a glob which matches one of the files. A glob without a slash matches
 * at any depth.
 */
export async function itemsMatchingFiles<T extends { paths: string[] }>(
  items: T[],
  files: string[],
): Promise<Set<T>> {
  const paths = files.map(toNfc);
  const matched = new Set<T>();
  let library: typeof import("./glob_library.ts") | undefined;
  for (const item of paths.length > 0 ? items : []) {
    for (const glob of item.paths.map(normaliseGlob).map(toNfc)) {
      const hasUsableWildcards = literalPrefixOf(glob) !== glob && !hasTooManyWildcards(glob);
      for (const path of paths) {
        const matches = matchesLiterally(glob, path) ||
          hasUsableWildcards && (matchByPrefix(glob, path) ??
              (library ??= await import("./glob_library.ts"))
                .matchesGlob(path, glob.includes("/") ? glob : `**/${glob}`));
        if (matches) matched.add(item);
      }
    }
  }
  return matched;
}

/**
 * Returns a path below `top` in the Unicode form (NFC or NFD) that it has on disk, or undefined if
 * the path does not exist.
 */
export function spellingOnDisk(top: string, path: string): string | undefined {
  if (exists(`${top}/${path}`)) return path;
  if (!/[^ -~]/.test(path)) return undefined;
  const [, parent = "", name = "", slash = ""] = /^(.*\/)?([^/]+)(\/?)$/.exec(path) ?? [];
  const folder = name === "" ? undefined : spellingOnDisk(top, parent);
  if (folder === undefined) return undefined;
  const entry = attempt(() => listFolder(`${top}/${folder}`))
    ?.find((entry) => toNfc(entry.name) === toNfc(name));
  return entry && folder + entry.name + slash;
}

/**
 * Tests whether `prefix`, a leading part of `glob`, exists. It is looked up below the top of the
 * checkout, and also as an absolute path if the glob is absolute.
 */
export type PrefixExistsTest = (glob: string, prefix: string) => boolean;

/**
 * Returns a `PrefixExistsTest` for the checkout at `top`. A failed look-up is slow, so results are
 * cached, and a path whose parent is known to be missing is not looked up.
 */
export function prefixExistsTest(top: string): PrefixExistsTest {
  const existsCache = new Map([["", true]]);
  const pathExists = (path: string): boolean => {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf("/")));
    if (!existsCache.has(path)) {
      existsCache.set(
        path,
        existsCache.get(parent) !== false && spellingOnDisk(top, path) !== undefined,
      );
    }
    return !!existsCache.get(path);
  };
  return (glob, prefix) => {
    if (pathExists(prefix.replace(/\/$/, ""))) return true;
    if (glob.startsWith("/")) return spellingOnDisk("", prefix) !== undefined;
    return /^[A-Za-z]:\//.test(prefix) && exists(prefix);
  };
}
