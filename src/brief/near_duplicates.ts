/**
 * Drops near duplicates from a reminder. This is a separate module because most reminders have one
 * record and need not load it.
 */
import { copyGatherer, recordWording } from "../vault/records/copies.ts";
import type { Told } from "./items.ts";

/**
 * Returns the best record of each group of near duplicates, skipping groups with a member in
 * `alreadyShown`.
 */
export function untoldAmong(records: Told[], told: Told[]): Told[] {
  const all = [...told, ...records].map((record) => ({
    ...record,
    wording: recordWording(record),
  }));
  const groups = all.map(copyGatherer<typeof all[number]>());
  const known = new Set(groups.slice(0, told.length));
  return [...new Set(groups)].filter((group) => !known.has(group)).map(({ best }) => best);
}
