/**
 * Drops near duplicates from a reminder. This is a separate module because most reminders have one
 * record and need not load it.
 */
import { duplicateGrouper, recordWording } from "../vault/records/duplicates.ts";
import type { AnnotatedRecord } from "./record_line.ts";

/**
 * Returns the best record of each group of near duplicates, skipping groups with a member in
 * `alreadyShown`.
 */
export function dropNearDuplicates(
  records: AnnotatedRecord[],
  alreadyShown: AnnotatedRecord[],
): AnnotatedRecord[] {
  const all = [...alreadyShown, ...records].map((record) => ({
    ...record,
    wording: recordWording(record),
  }));
  const groups = all.map(duplicateGrouper<typeof all[number]>());
  const shownGroups = new Set(groups.slice(0, alreadyShown.length));
  return [...new Set(groups)].filter((group) => !shownGroups.has(group)).map(({ best }) => best);
}
