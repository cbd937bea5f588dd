/** Text and paths as they may be stored. */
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

function cleaned(text: string): string {
  return redact(visible(withoutElements(text, `${FRAME}|carryover-memory`))).trim();
}

/** Text as it may be stored. Secrets go first: one cut in half would no longer be recognised. */
export function storable(text: string, bytes: number): string {
  return clip(cleaned(text.slice(0, bytes * 8)), bytes);
}

/** A person's message as it may be stored. The request often follows a long paste, so the end stays. */
export function storableMessage(message: string): string {
  const text = withoutDataUrls(message);
  const reach = LIMITS.message * 4;
  const ends = text.length > 2 * reach ? [text.slice(0, reach), text.slice(-reach)] : [text];
  return clipMiddle(ends.map(cleaned).join(" […] "), LIMITS.message);
}

/** A path as the project knows it: relative to the work tree where it lies inside. */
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

/** The folder that a command ran in, from the top of the work tree. Undefined for the top itself. */
export function folderOf(
  given: string | undefined,
  cwd: string | undefined,
  top: string | undefined,
): string | undefined {
  const folder = top && (given ?? cwd) && projectPath(`${given ?? cwd}/x`, cwd, top).slice(0, -2);
  return folder || undefined;
}
