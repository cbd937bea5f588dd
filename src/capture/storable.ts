/**
 * Prepares text and paths for storage: redacts secrets, limits sizes, and makes paths relative to
 * the project.
 */
import { isAbsolute, normalize } from "pathe";
import { withoutDataUrls } from "../text/messages/pasted.ts";
import { LIMITS } from "../system/limits.ts";
import { resolvePath } from "../system/paths.ts";
import { isWithin } from "../system/environment.ts";
import { realPath } from "../system/files.ts";
import { clip, clipMiddle } from "../system/text.ts";
import { redact } from "../text/redact.ts";
import { FRAME, visible, withoutElements } from "../text/sanitise.ts";

export const COMMAND_BYTES = 2048;
export const ERROR_BYTES = 300;

/** Removes the elements that carryover injected and invisible characters, and redacts secrets. */
function cleaned(text: string): string {
  return redact(visible(withoutElements(text, `${FRAME}|carryover-memory`))).trim();
}

/**
 * Cleans text and truncates it to `maxBytes`. Redaction comes first: a truncated secret would not
 * be recognised.
 */
export function storable(text: string, bytes: number): string {
  return clip(cleaned(text.slice(0, bytes * 8)), bytes);
}

/**
 * Cleans a user's message, and truncates it in the middle: the request often follows a long paste.
 */
export function storableMessage(message: string): string {
  const text = withoutDataUrls(message);
  const reach = LIMITS.message * 4;
  const ends = text.length > 2 * reach ? [text.slice(0, reach), text.slice(-reach)] : [text];
  return clipMiddle(ends.map(cleaned).join(" […] "), LIMITS.message);
}

/**
 * Resolves a path from `cwd`. The result is relative if it lies inside `top`, the root of the work
 * tree.
 */
export function projectPath(
  path: string,
  cwd: string | undefined,
  top: string | undefined,
): string {
  const full = cwd || isAbsolute(path) ? resolvePath(cwd ?? "/", path) : normalize(path);
  if (!top || !isAbsolute(full)) return full;
  const real = isWithin(full, top) ? full : realPath(full);
  return isWithin(real, top) ? real.slice(top.length + 1) || "." : full;
}

/**
 * Returns the folder in which a command ran, relative to the work tree's root, or undefined for the
 * root.
 */
export function folderOf(
  given: string | undefined,
  cwd: string | undefined,
  top: string | undefined,
): string | undefined {
  const folder = top && (given ?? cwd) && projectPath(`${given ?? cwd}/x`, cwd, top).slice(0, -2);
  return folder || undefined;
}
