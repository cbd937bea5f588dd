/** Selects the top-ranked records to show, skipping stale records and grouping duplicates. */
import type { Locator } from "../../projects/glob_locator.ts";
import { type DuplicateGroup, duplicateGrouper } from "./duplicates.ts";
import type { RecordSummary } from "./record.ts";
import { withCurrentPaths } from "./stale.ts";

/** How many of each kind's newest records a brief makes room for. */
export const NEWEST_PER_KIND = 3;

export interface RecordSelector<T> {
  /** Returns the first `amount` duplicate groups of `records`, which are sorted best first. */
  take(records: T[], amount: number): Promise<DuplicateGroup<T>[]>;
  /** The stale records that `take` has skipped. A critical record is never skipped. */
  stale: T[];
}

/**
 * Makes a selector. Pass `forEveryone` if the result is cached, and so may be shown to any client
 * of a server.
 */
export function recordSelector<T extends RecordSummary>(
  locator?: Locator,
  forEveryone = false,
): RecordSelector<T> {
  const addToGroup = duplicateGrouper<T>(forEveryone);
  const groupOf = new Map<T, DuplicateGroup<T> | undefined>();
  const stale: T[] = [];
  return {
    stale,
    async take(records, amount) {
      const groups = new Set<DuplicateGroup<T>>();
      for (let from = 0; from < records.length && groups.size < amount;) {
        // Chunks grow, so that thousands of stale records cost few searches.
        const chunk = records.slice(from, from += Math.max(amount, from));
        const located = locator ? await withCurrentPaths(chunk, locator) : chunk;
        for (const [index, record] of chunk.entries()) {
          if (groups.size >= amount) break;
          const current = located[index] ?? record;
          if (!groupOf.has(record)) {
            const isSkipped = current.stale && current.severity !== "critical";
            if (isSkipped) stale.push(current);
            groupOf.set(record, isSkipped ? undefined : addToGroup(current));
          }
          const group = groupOf.get(record);
          if (group) groups.add(group);
        }
      }
      return [...groups];
    },
  };
}
