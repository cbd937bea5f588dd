/**
 * Checks records against the work tree. Renames are followed, and a record whose paths are all gone
 * is stale.
 */
import { GLOBAL } from "../../home/layout.ts";
import type { Locator } from "../../projects/glob_locator.ts";
import type { RecordSummary } from "./record.ts";

type Locatable = Pick<RecordSummary, "owner" | "paths" | "keep" | "stale">;

/**
 * Returns the records' globs, except those of global records, which belong to no particular work
 * tree.
 */
export function globsOf(records: Locatable[]): string[] {
  return records.flatMap(({ owner, paths }) => owner === GLOBAL ? [] : paths);
}

/**
 * Returns the records with renamed paths updated. A stale record is flagged, and keeps its old
 * paths.
 */
export async function withCurrentPaths<T extends Locatable>(
  records: T[],
  { locate }: Locator,
): Promise<T[]> {
  const missingGlobs = await locate(globsOf(records));
  return records.map((record) => {
    const { owner, paths, keep } = record;
    if (owner === GLOBAL || !paths.some((glob) => missingGlobs.has(glob))) return record;
    if (paths.every((glob) => missingGlobs.get(glob)?.length === 0)) {
      return keep ? record : { ...record, stale: true };
    }
    const currentPaths = paths.flatMap((glob) =>
      missingGlobs.get(glob)?.length ? missingGlobs.get(glob) ?? [] : glob
    );
    return { ...record, paths: [...new Set(currentPaths)] };
  });
}
