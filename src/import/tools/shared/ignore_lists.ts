/** Reads the ignore lists with which a user excludes files or projects from another tool. */
import ignore from "ignore";
import { describeError, Failure } from "../../../system/errors.ts";
import { unlessMissing } from "../../../system/files.ts";
import { readTextWithLimit } from "./files.ts";

/** The reason in the report, as in "3 ignored in that tool". */
export const IGNORED_BY_TOOL = "ignored in that tool";

/**
 * Reads a list's lines, without comments. A missing file is an empty list, but an unreadable file
 * is an error.
 */
export function readListFile(path: string): string[] {
  try {
    const lines = unlessMissing(() => readTextWithLimit(path))?.split(/\r\n?|\n/) ?? [];
    return lines.map((line) => line.trim()).filter((line) => line !== "" && line[0] !== "#");
  } catch (error) {
    throw new Failure("FAILED", `Cannot read "${path}": ${describeError(error)}`);
  }
}

/** Returns a test of a relative path against patterns in gitignore syntax. */
export function gitignoreTest(patterns: string[], ignorecase: boolean): (path: string) => boolean {
  const list = ignore({ ignorecase, allowRelativePaths: true })
    .add(patterns.map((pattern) => pattern.normalize("NFC")));
  return (path) => list.ignores(path.normalize("NFC"));
}
