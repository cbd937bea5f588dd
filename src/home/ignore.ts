/** The `ignore` setting: folders and globs whose sessions are never captured. */
import { dirname, isAbsolute } from "pathe";
import { absolutePath, type Environment, isWithin } from "../system/environment.ts";
import { realPath } from "../system/files.ts";
import { composed, isTooWild } from "../text/globs.ts";

/** Whether a folder is ignored. */
export type IgnoreTest = (folder: string) => boolean;

/**
 * Matches a leading variable for the home folder: `$HOME`, `${HOME}`, `%USERPROFILE%`, `$env:HOME`
 * and so on.
 */
const HOME = /^(?:\$HOME|\$\{HOME\}|%(?:USERPROFILE|HOME)%|\$env:(?:USERPROFILE|HOME))(?=$|[\\/])/i;
const WILDCARD = /[*?[{]/;

/**
 * Whether an `ignore` entry is valid. Variables other than the home folder are refused, because a
 * hook's environment differs from the user's shell.
 */
export function isIgnorable(entry: string): boolean {
  // Two folders in one entry, as in `~/a, ~/b`, would match neither.
  if (/[,;]\s*[~/]|[\s:]~\//.test(entry.replace(/\{[^}]*\}/g, ""))) return false;
  // Nor would `{~/a,~/b}` match: only the path before the braces is expanded.
  if (/[{,]\s*~|^\{\//.test(entry)) return false;
  return !/\$[{(A-Za-z_]|%\w+%|^~[^\\/]|^!/.test(entry.replace(HOME, "~")) && !isTooWild(entry);
}

/**
 * Builds the test for a list of `ignore` entries. The glob library is loaded only if an entry is a
 * glob.
 */
export async function ignoreTest(env: Environment, entries: string[]): Promise<IgnoreTest> {
  const spelled = entries.map((entry) => entry.trim().replace(HOME, "~").replaceAll("\\", "/"));
  const trimmed = spelled.map((entry) => entry.replace(/\/\*+\/?$/, "/"));
  // Try each Unicode form, because a symlink resolves only under the form that its name has on
  // disk.
  const written = [
    ...new Set(trimmed.flatMap((entry) => [entry, composed(entry), entry.normalize("NFD")])),
  ];
  const library = written.some((entry) => WILDCARD.test(entry))
    ? await import("../text/glob_library.ts")
    : undefined;
  const nocase = env.platform !== "linux";
  const fold = (path: string): string => composed(nocase ? path.toLowerCase() : path);
  const resolved = new Map<string, string>();
  const real = (entry: string): string => {
    const path = resolved.get(entry) ?? realPath(absolutePath({ ...env, cwd: env.home }, entry));
    resolved.set(entry, path);
    return path;
  };

  const covers = (entry: string, folder: string): boolean => {
    // Try the entry as a literal path first: brackets and braces may be part of a folder's name.
    if (isWithin(fold(folder), fold(real(entry)))) return true;
    const wildcard = entry.search(WILDCARD);
    if (wildcard < 0) return false;
    const cut = entry.lastIndexOf("/", wildcard) + 1;
    const anchored = isAbsolute(entry) || entry[0] === "~";
    const base = anchored ? fold(real(entry.slice(0, cut))) : "";
    if (anchored && !isWithin(fold(folder), base)) return false;
    const glob = (anchored ? entry.slice(cut) : `**/${entry.replace(/^\.\//, "")}`)
      .replace(/\/$/, "");
    let below = folder.slice(base.length).replace(/^\//, "");
    for (; below.length > 0 && below !== "." && below !== dirname(below); below = dirname(below)) {
      if (library?.isMatch(below, glob, nocase)) return true;
    }
    return false;
  };
  return (folder) =>
    written.length > 0 &&
    [realPath(folder), folder].map(composed).some((path) =>
      written.some((entry) => covers(entry, path))
    );
}
