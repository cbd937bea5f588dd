/** Drops near duplicates from a reminder. */
import type { BranchStates } from "../handoff/branches/branch_states.ts";
import { duplicateGrouper, recordWording } from "../vault/records/duplicates.ts";
import type { AnnotatedRecord } from "./record_line.ts";
import { withoutLabelledCopies } from "./settled_records.ts";

/**
 * Returns the best record of each group of near duplicates, skipping groups with a member in
 * `alreadyShown`.
 */
export async function dropNearDuplicates(
  records: AnnotatedRecord[],
  alreadyShown: AnnotatedRecord[],
  branchStates?: BranchStates,
): Promise<AnnotatedRecord[]> {
  const withWording = (record: AnnotatedRecord) => ({ ...record, wording: recordWording(record) });
  const candidates = records.map(withWording);
  const all = [
    ...alreadyShown.map(withWording),
    ...branchStates ? await withoutLabelledCopies(candidates, branchStates) : candidates,
  ];
  const groups = all.map(duplicateGrouper<typeof all[number]>());
  const shownGroups = new Set(groups.slice(0, alreadyShown.length));
  return [...new Set(groups)].filter((group) => !shownGroups.has(group)).map(({ best }) => best);
}
