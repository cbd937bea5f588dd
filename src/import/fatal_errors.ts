/** Tells the errors that end an import from those that concern one file. */
import { codeOf } from "../system/errors.ts";

/** Whether an error would recur for every other file, and so should end the import. */
export function isFatalError(error: unknown): boolean {
  return ["REMOTE_UNREACHABLE", "NEWER_FORMAT", "INVALID_CONFIG"].includes(codeOf(error));
}
