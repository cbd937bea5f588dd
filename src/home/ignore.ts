/** The `ignore` setting: folders and globs whose sessions are never captured. */
import { dirname, isAbsolute } from "pathe";
import { absolutePath, type Environment, isWithin } from "../system/environment.ts";
import { realPath } from "../system/files.ts";
import { hasTooManyWildcards, toNfc } from "../text/globs.ts";

/** Whether a folder is ignored. */
export type IgnoreTest = (folder: string) => boolean;

/**
 * Matches a leading variable for the home folder: `$HOME`, `${HOME}`, `%USERPROFILE%`, `$env:HOME`
 * and so on.
 */
const HOME_VARIABLE =
  /^(?:\$HOME|\$\{HOME\}|%(?:USERPROFILE|HOME)%|\$env:(?:USERPROFILE|HOME))(?=$|[\\/])/i;
const WILDCARD = /[*?[{]/;

/**
 * Whether an `ignore` entry is valid. Variables other than the home folder are refused, because a
 * hook's environment differs from the user's shell.
 */
export function isValidIgnoreEntry(entry: string): boolean {
  // Two folders in one entry, as in `~/a, ~/b`, would match neither.
  if (/[,;]\s*[~/]|[\s:]~\//.test(entry.replace(/\{[^}]*\}/g, ""))) return false;
  // Nor would `{~/a,~/b}` match: only the path before the braces is expanded.
  if (/[{,]\s*~|^\{\//.test(entry)) return false;
  return !/\$[{(A-Za-z_]|%\w+%|^~[^\\/]|^!/.test(entry.replace(HOME_VARIABLE, "~")) &&
    !hasTooManyWildcards(entry);
}

/**
 * Builds the test for a list of `ignore` entries. The glob library is loaded only if an entry is a
 * glob.
 */
export async function createIgnoreTest(env: Environment, entries: string[]): Promise<IgnoreTest> {
  const normalised = entries.map((entry) =>
    entry.trim().replace(HOME_VARIABLE, "~").replaceAll("\\", "/")
  );
  const trimmed = normalised.map((entry) => entry.replace(/\/\*+\/?$/, "/"));
  // Try each Unicode form, because a symlink resolves only under the form that its name has on
  // disk.
  const patterns = [
    ...new Set(trimmed.flatMap((entry) => [entry, toNfc(entry), entry.normalize("NFD")])),
  ];
  const globLibrary = patterns.some((entry) => WILDCARD.test(entry))
    ? await import("../text/glob_library.ts")
    : undefined;
  const ignoresCase = env.platform !== "linux";
  const comparable = (path: string): string => toNfc(ignoresCase ? path.toLowerCase() : path);
  const realPaths = new Map<string, string>();
  const resolveEntry = (entry: string): string => {
    const path = realPaths.get(entry) ?? realPath(absolutePath({ ...env, cwd: env.home }, entry));
    realPaths.set(entry, path);
    return path;
  };

  const covers = (entry: string, folder: string): boolean => {
    // Try the entry as a literal path first: brackets and braces may be part of a folder's name.
    if (isWithin(comparable(folder), comparable(resolveEntry(entry)))) return true;
    const wildcardIndex = entry.search(WILDCARD);
    if (wildcardIndex < 0) return false;
    const globStart = entry.lastIndexOf("/", wildcardIndex) + 1;
    const isAnchored = isAbsolute(entry) || entry[0] === "~";
    const base = isAnchored ? comparable(resolveEntry(entry.slice(0, globStart))) : "";
    if (isAnchored && !isWithin(comparable(folder), base)) return false;
    const glob = (isAnchored ? entry.slice(globStart) : `**/${entry.replace(/^\.\//, "")}`)
      .replace(/\/$/, "");
    let relativePath = folder.slice(base.length).replace(/^\//, "");
    for (
      ;
      relativePath.length > 0 && relativePath !== "." && relativePath !== dirname(relativePath);
      relativePath = dirname(relativePath)
    ) {
      if (globLibrary?.matchesGlob(relativePath, glob, ignoresCase)) return true;
    }
    return false;
  };
  return (folder) =>
    patterns.length > 0 &&
    [realPath(folder), folder].map(toNfc).some((path) =>
      patterns.some((entry) => covers(entry, path))
    );
}

/** What `status` and `doctor` say about a folder that the setting covers. */
export const IGNORED_FOLDER_NOTICE =
  "This folder is ignored, so its sessions are neither captured nor imported. " +
  "To see why, run: carryover config get ignore";
