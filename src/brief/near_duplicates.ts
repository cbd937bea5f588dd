/** Leaving near copies out of a reminder. Most reminders hold one record, and never load this. */
import { copyGatherer, recordWording } from "../vault/records/copies.ts";
import type { Told } from "./items.ts";

export function untoldAmong(records: Told[], told: Told[]): Told[] {
  const all = [...told, ...records].map((record) => ({
    ...record,
    wording: recordWording(record),
  }));
  const groups = all.map(copyGatherer<typeof all[number]>());
  const known = new Set(groups.slice(0, told.length));
  return [...new Set(groups)].filter((group) => !known.has(group)).map(({ best }) => best);
}
