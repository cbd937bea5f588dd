/** The lists by which another tool's user keeps things from that tool. */
import ignore from "ignore";
import { describeError, Failure } from "../../../system/errors.ts";
import { unlessMissing } from "../../../system/files.ts";
import { readLimited } from "./files.ts";

/** The reason in the report, as in "3 ignored in that tool". */
export const IGNORED_THERE = "ignored in that tool";

/** A list's lines, without comments. A list that cannot be read is an error, and never an empty list. */
export function readList(path: string): string[] {
  try {
    const lines = unlessMissing(() => readLimited(path))?.split(/\r\n?|\n/) ?? [];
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
