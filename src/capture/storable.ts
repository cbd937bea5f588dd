/**
 * Prepares text and paths for storage: redacts secrets, limits sizes, and makes paths relative to
 * the project.
 */
import { isAbsolute, normalize } from "pathe";
import { withoutDataUrls } from "../text/messages/pasted.ts";
import { LIMITS } from "../system/limits.ts";
import { nativePathBeside, resolvePath } from "../system/paths.ts";
import { isWithin } from "../system/environment.ts";
import { realPath } from "../system/files.ts";
import { clip, clipMiddle, firstWholeWords, lastWholeWords } from "../system/text.ts";
import { redact, removePrivateText } from "../text/redact.ts";
import { BRIEF_TAG, stripInvisible, withoutElements } from "../text/sanitise.ts";

export const MAX_COMMAND_BYTES = 2048;
export const MAX_ERROR_BYTES = 300;

/**
 * Removes the elements that carryover injected, invisible characters and private text. This runs on
 * the whole text, because a cut could separate a tag from the text that the tag hides.
 */
function publicText(text: string): string {
  const visibleText = stripInvisible(withoutElements(text, `${BRIEF_TAG}|carryover-memory`));
  return removePrivateText(visibleText).text;
}

/**
 * Redacts text and truncates it to `maxBytes`. To bound the time, only a generous start of the text
 * is redacted. The exact cut comes last: a truncated secret would not be recognised.
 */
export function storableText(text: string, maxBytes: number): string {
  return clip(redact(firstWholeWords(publicText(text), maxBytes * 8)).trim(), maxBytes);
}

/** Redacts a user's message, and truncates its middle: the request often follows a long paste. */
export function storableMessage(message: string): string {
  const text = publicText(withoutDataUrls(message));
  const edgeLength = LIMITS.message * 4;
  const parts = text.length > 2 * edgeLength
    ? [firstWholeWords(text, edgeLength), lastWholeWords(text, edgeLength)]
    : [text];
  return clipMiddle(parts.map((part) => redact(part).trim()).join(" […] "), LIMITS.message);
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
  const base = nativePathBeside(top, cwd ?? "/");
  const resolved = cwd || isAbsolute(path)
    ? resolvePath(base, nativePathBeside(top, path))
    : normalize(path);
  if (!top || !isAbsolute(resolved)) return resolved;
  const real = isWithin(resolved, top) ? resolved : realPath(resolved);
  return isWithin(real, top) ? real.slice(top.length + 1) || "." : resolved;
}

/**
 * Returns the folder in which a command ran, relative to the work tree's root, or undefined for the
 * root.
 */
export function commandFolder(
  commandCwd: string | undefined,
  cwd: string | undefined,
  top: string | undefined,
): string | undefined {
  const folder = top && (commandCwd ?? cwd) &&
    projectPath(`${commandCwd ?? cwd}/x`, cwd, top).slice(0, -2);
  return folder || undefined;
}
