/** Writes the status files of sync. */
import { attempt } from "../system/errors.ts";
import { readText, writeAtomic } from "../system/files.ts";

/**
 * Saves a status as JSON, unless the file already holds it. A failed write does not fail the sync.
 */
export function writeIfChanged(path: string, status: object): void {
  const text = JSON.stringify(status);
  attempt(() => readText(path) !== text && writeAtomic(path, text));
}
