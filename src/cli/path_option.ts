/** Converts `--path` values, which may be typed in a subfolder, to repository-relative globs. */
import { isAbsolute, join } from "pathe";
import { projectPath } from "../capture/storable.ts";
import type { Project } from "../projects/projects.ts";
import { type Environment, isWithin } from "../system/environment.ts";
import { exists, realPath } from "../system/files.ts";
import { shellWord } from "../system/quoting.ts";
import { literalPrefixOf } from "../text/globs.ts";
import { splitList, withForwardSlashes } from "../text/handwritten_lists.ts";

/**
 * Returns the globs relative to the repository root. A glob is taken to be relative to the root
 * already, unless it is explicitly relative (`.`, `./*`, `../x`) or exists only under the working
 * directory. For example, in `web/`, `src/app.ts` becomes `web/src/app.ts` if that file exists and
 * the root has no `src/app.ts`. A value that names no existing file may be a list of globs.
 * `notify` gets a line for each glob that was converted, or that exists in both places.
 */
export function toRepositoryGlobs(
  env: Environment,
  { checkout }: Project,
  values: string[],
  notify?: (notice: string) => void,
): string[] {
  const top = checkout?.top;
  const cwd = realPath(env.cwd);
  const pathExists = (glob: string): boolean =>
    exists(`${cwd}/${glob}`) || exists(`${top}/${glob}`);
  const globs = values.map(withForwardSlashes).flatMap((glob) =>
    pathExists(glob) ? glob : splitList(glob)
  );
  if (!top) return globs;
  return globs.map((glob) => {
    if (isAbsolute(glob)) return projectPath(glob, undefined, top);
    if (cwd === top || !isWithin(cwd, top)) return glob;
    const candidatePaths = [glob, literalPrefixOf(glob)];
    const existsOnlyInCwd = candidatePaths.some((path) =>
      exists(`${cwd}/${path}`) && !exists(`${top}/${path}`)
    );
    // Relative to the root, ".", "./*" and ".." would mean the whole repository or lead out of it.
    const isExplicitlyRelative = /^\.\/?$|^\.\/[*{]|^\.\.(?:\/|$)/.test(glob);
    const fromRoot = join(cwd.slice(top.length + 1), glob);
    if (!existsOnlyInCwd && !isExplicitlyRelative) {
      if (candidatePaths.some((path) => /[^./]/.test(path) && exists(`${cwd}/${path}`))) {
        notify?.(
          `The path ${glob} is taken from the repository's root. For the one in this folder, use --path ${
            shellWord(fromRoot)
          }`,
        );
      }
      return glob;
    }
    if (fromRoot.startsWith("../")) return join(cwd, glob);
    const alternative = isExplicitlyRelative
      ? ""
      : ` For ${glob} at the repository's root, use --path ${shellWord(join(top, glob))}`;
    notify?.(`The path ${glob} is taken from this folder, as ${fromRoot}.${alternative}`);
    return fromRoot;
  });
}
