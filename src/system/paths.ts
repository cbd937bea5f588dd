import { isAbsolute, normalize } from "pathe";

/**
 * Resolves `path` from `base`. Replaces `resolve` of the pathe library, which turns
 * `//server/share` into `/server/share`, and `D:/` into `/D:`.
 */
export function resolvePath(base: string, path: string): string {
  const joined = (isAbsolute(path) ? path : `${base.replace(/[\\/]$/, "")}/${path}`)
    .replaceAll("\\", "/");
  // The root, above which `..` cannot go: a drive (`C:`), a share (`//server/share`), or "" for
  // `/`.
  const [root = ""] = /^[A-Za-z]:|^\/\/[^/]+\/[^/]+/.exec(joined) ?? [];
  const rest = normalize(`/${joined.slice(root.length).replace(/^\/+/, "")}`).replace(/\/$/, "");
  const isDrive = root.length === 2;
  return (isDrive ? root.toUpperCase() : root) + (rest || (root && !isDrive ? "" : "/"));
}
