/** Taking the best records that are worth telling: live, and each point once. */
import type { Locator } from "../../projects/locator.ts";
import { type Copies, copyGatherer } from "./copies.ts";
import type { RecordSummary } from "./record.ts";
import { placeRecords } from "./stale.ts";

/** How many of each kind's newest records a brief makes room for. */
export const NEWEST = 3;

export interface Sieve<T> {
  /** The first `amount` groups among records that come best first. It looks no further. */
  take(records: T[], amount: number): Promise<Copies<T>[]>;
  /** The stale records that it has passed over. A critical one is taken all the same. */
  stale: T[];
}

/** `forEveryone` is for a result that is cached, and so may serve any visitor of a server. */
export function sieve<T extends RecordSummary>(locator?: Locator, forEveryone = false): Sieve<T> {
  const gather = copyGatherer<T>(forEveryone);
  const groupOf = new Map<T, Copies<T> | undefined>();
  const stale: T[] = [];
  return {
    stale,
    async take(records, amount) {
      const groups = new Set<Copies<T>>();
      for (let from = 0; from < records.length && groups.size < amount;) {
        // Chunks grow, so that thousands of stale records cost few searches.
        const chunk = records.slice(from, from += Math.max(amount, from));
        const placed = locator ? await placeRecords(chunk, locator) : chunk;
        for (const [at, record] of chunk.entries()) {
          if (groups.size >= amount) break;
          const now = placed[at] ?? record;
          if (!groupOf.has(record)) {
            const isPassed = now.stale && now.severity !== "critical";
            if (isPassed) stale.push(now);
            groupOf.set(record, isPassed ? undefined : gather(now));
          }
          const group = groupOf.get(record);
          if (group) groups.add(group);
        }
      }
      return [...groups];
    },
  };
}
