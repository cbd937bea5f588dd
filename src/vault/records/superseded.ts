/** Finds the records that were superseded on a branch, and so may still hold on other branches. */
import { recordId, type RecordSummary } from "./record.ts";
import { isOnBranch } from "./saved_on.ts";

export interface SupersededRecord extends RecordSummary {
  /** The records that replaced this record, directly or in turn. */
  successors: Pick<RecordSummary, "savedOn" | "created" | "updated">[];
}

/** Older replacements have long been merged or given up. */
const MAX_SUPERSEDED = 50;

/** Returns the latest of a folder's superseded records whose successors all come from branches. */
export function supersededOnBranches(records: RecordSummary[]): SupersededRecord[] {
  const bySuperseded = Map.groupBy(records, ({ supersedes }) => supersedes);
  return records.filter(({ status }) => status === "superseded").flatMap((record) => {
    const chain = new Set([record]);
    for (const link of chain) bySuperseded.get(recordId(link))?.forEach((next) => chain.add(next));
    const successors = [...chain].slice(1)
      .map(({ savedOn, created, updated }) => ({ savedOn, created, updated }));
    // A successor that a branch only rewrote, or that came afterwards, did not retire the record.
    const isRetiredOnBranch = successors.some(({ created }) => created <= record.updated) &&
      successors.every(({ savedOn }) => isOnBranch(savedOn) && !savedOn?.overwrote);
    return isRetiredOnBranch ? { ...record, successors } : [];
  }).sort((a, b) => b.updated - a.updated).slice(0, MAX_SUPERSEDED);
}
