import { isAbsolute, normalize } from "pathe";

/** Whether a path starts with a drive, as only a path on Windows does. */
export const isWindowsPath = (path = ""): boolean => /^[a-z]:[\\/]/i.test(path);

/** Converts Git Bash's `/c/work` and Cygwin's `/cygdrive/c/work` to `C:/work`. */
export const fromGitBashPath = (path: string): string =>
  path.replace(/^(?:\/cygdrive)?\/([a-z])(?:\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`);

/**
 * Converts Git Bash's spelling of a path if `sibling`, a path from the same machine, is on Windows.
 * On other systems `/c/work` is an ordinary path.
 */
export const nativePathBeside = (sibling: string | undefined, path: string): string =>
  isWindowsPath(sibling) ? fromGitBashPath(path) : path;

/**
 * Resolves `path` from `base`. Replaces `resolve` of the pathe library, which turns
 * `//server/share` into `/server/share`, and `D:/` into `/D:`.
 */
export function resolvePath(base: string, path: string): string {
  const joined =
    (isAbsolute(path) ? nativePathBeside(base, path) : `${base.replace(/[\\/]$/, "")}/${path}`)
      .replaceAll("\\", "/");
  // The root, above which `..` cannot go: a drive (`C:`), a share (`//server/share`), or "" for
  // `/`.
  const [root = ""] = /^[A-Za-z]:|^\/\/[^/]+\/[^/]+/.exec(joined) ?? [];
  const rest = normalize(`/${joined.slice(root.length).replace(/^\/+/, "")}`).replace(/\/$/, "");
  const isDrive = root.length === 2;
  return (isDrive ? root.toUpperCase() : root) + (rest || (root && !isDrive ? "" : "/"));
}
