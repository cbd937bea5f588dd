/** Keeps work on an unmerged branch from hiding the records that hold on the reader's branch. */
import type { BranchStates } from "../handoff/branches/branch_states.ts";
import { branchWorkOf, type RecordOnBranch } from "../handoff/branches/branch_work.ts";
import { type Comparable, duplicateKey } from "../vault/records/duplicates.ts";
import { isProtected } from "../vault/records/record.ts";
import type { SupersededRecord } from "../vault/records/superseded.ts";

/** Returns the superseded records whose successors are all unmerged, unless they are so too. */
export async function stillInForce<T extends SupersededRecord>(
  records: T[],
  branchStates: BranchStates,
): Promise<T[]> {
  const worksOf = (record: T) => [record, ...record.successors].map(branchWorkOf);
  // Look up all the branches at once. The calls below reuse the answers.
  await branchStates.of(records.flatMap(worksOf));
  const inForce: T[] = [];
  for (const record of records) {
    const [own, ...successors] = await branchStates.of(worksOf(record));
    if (own !== "unmerged" && successors.every((state) => state === "unmerged")) {
      inForce.push(record);
    }
  }
  return inForce;
}

/** Drops each record with a branch label that has a near duplicate without a label. */
export async function withoutLabelledCopies<T extends Comparable & RecordOnBranch>(
  records: T[],
  branchStates: BranchStates,
): Promise<T[]> {
  const groups = [...Map.groupBy(records, duplicateKey)]
    .flatMap(([key, group]) => key && group.length > 1 ? [group] : []);
  const copies = groups.flat();
  const labels = await branchStates.labels(copies);
  const labelled = new Set(copies.filter((_, index) => labels[index]));
  const dropped = new Set(groups.flatMap((group) => {
    const settled = group.filter((record) => !labelled.has(record));
    // A protected record is never hidden behind an unprotected record.
    return group.filter((record) =>
      labelled.has(record) && settled.some((other) => isProtected(other) || !isProtected(record))
    );
  }));
  return records.filter((record) => !dropped.has(record));
}
