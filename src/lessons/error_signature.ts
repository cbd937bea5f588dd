/** Recognises two error lines as occurrences of the same error. */
import { checksum } from "../system/hash.ts";
import { errorCueOf } from "../text/commands/cue.ts";
import { isGenericFailureLine } from "../text/commands/error_line.ts";

/** How much of an error line goes into its signature. */
const SIGNATURE_CHARS = 200;

/**
 * Removes what varies between occurrences of an error: drops a leading `file:line:column`, and
 * replaces numbers and hashes with 0.
 */
const normaliseError = (line: string): string =>
  line.replace(/^\S+[:(]\d+[:,]\d+\)?:? /, "").replace(/\b[\da-f]{7,}\b|\d+/g, "0");

/**
 * Returns a value that is equal for two occurrences of the same error. The value is a checksum, so
 * that a lesson never contains a tool's output.
 */
export function errorSignature(line: string | undefined, top?: string): string | undefined {
  if (!line || isGenericFailureLine(line)) return undefined;
  const cause = normaliseError(top ? line.replaceAll(top, "") : line);
  return checksum(cause.replace(/\s+/g, " ").slice(0, SIGNATURE_CHARS));
}

/**
 * Returns a phrase by which to spot the error in output. The phrase comes from the part of the line
 * that the signature covers, and never includes the project's path.
 */
export function cueIn(line: string, top?: string): string {
  return errorCueOf(
    normaliseError(top ? line.replaceAll(top, "/") : line).slice(0, SIGNATURE_CHARS),
  );
}
