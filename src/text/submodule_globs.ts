/** Rewrites a repository's globs so that they apply inside one of its submodules. */
import { matchesGlob } from "./glob_library.ts";
import { hasTooManyWildcards, literalPrefixOf, normaliseGlob, toNfc } from "./globs.ts";

const MAX_ALTERNATIVES = 64;

/** Expands the brace lists that contain a slash, so that the globs can be split at slashes. */
function withoutSlashesInBraces(glob: string): string[] {
  const globs = [glob];
  for (let index = 0; index < globs.length && globs.length < MAX_ALTERNATIVES;) {
    const current = globs[index] ?? "";
    const list = /\{[^}]*\/|\{[^}]*\{/.test(current) && /\{([^{}]*)\}/.exec(current);
    if (!list) index++;
    else {
      const [before, after] = [
        current.slice(0, list.index),
        current.slice(list.index + list[0].length),
      ];
      globs.splice(index, 1, ...(list[1] ?? "").split(",").map((item) => before + item + after));
    }
  }
  return globs;
}

/** Returns what can be left of a glob's segments once they have matched all the folders. */
function remainders(segments: string[], folders: string[]): string[] {
  const [[segment, ...laterSegments], [folder, ...laterFolders]] = [segments, folders];
  if (segment === undefined) return [];
  if (folder === undefined) return [segments.join("/")];
  if (segment === "**") {
    return [...remainders(segments, laterFolders), ...remainders(laterSegments, folders)];
  }
  return segment === folder || matchesGlob(folder, segment)
    ? remainders(laterSegments, laterFolders)
    : [];
}

/**
 * Returns the globs, relative to `folder`, for the files in `folder` that a record's glob covers.
 * For the folder `libs/api`:
 *
 * - `libs/{api,web}/gen/**` gives `gen/**`.
 * - `libs` gives `**`, because a plain path covers everything below it.
 * - `*.sql` stays, because a glob without a slash matches at any depth.
 * - `package.json` gives nothing: a plain name means the parent's own file.
 * - `src/**` gives nothing.
 */
export function globsInFolder(storedGlob: string, folder: string): string[] {
  const [glob, path] = [toNfc(normaliseGlob(storedGlob)), toNfc(folder)];
  if (`${path}/`.startsWith(`${glob}/`)) return ["**"];
  if (glob.startsWith(`${path}/`)) return [glob.slice(path.length + 1)];
  if (!glob.includes("/")) return /[*?[]/.test(glob) ? [glob] : [];
  if (literalPrefixOf(glob) === glob || hasTooManyWildcards(glob)) return [];
  const globs = withoutSlashesInBraces(glob)
    .flatMap((alternative) => remainders(alternative.split("/"), path.split("/")));
  return [...new Set(globs)];
}
