/**
 * A host holds a record when its own memory says the same. Such a record is not told to that host.
 * Records are identified by their wording, so a record that someone has rewritten is told again.
 */
import { checksum } from "../system/hash.ts";
import type { RecordSummary } from "../vault/records/record.ts";

export function heldKeyOf(wording: string): string {
  return checksum(wording).slice(-10);
}

/** Whether a record is among the `held` keys. A critical record is told regardless. */
export function isHeld(
  { wording, severity }: Pick<RecordSummary, "wording" | "severity">,
  held: ReadonlySet<string>,
): boolean {
  return held.size > 0 && !!wording && severity !== "critical" && held.has(heldKeyOf(wording));
}
