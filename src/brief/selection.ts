/** Selects which ranked records a brief may show, and groups them by section. */
import type { Locator } from "../projects/glob_locator.ts";
import { type DuplicateGroup, groupDuplicates } from "../vault/records/duplicates.ts";
import { protectedFirst } from "../vault/records/record.ts";
import { NEWEST_PER_KIND, recordSelector } from "../vault/records/select_records.ts";
import type { RankedRecord } from "./ranking.ts";

/** More stale records would only distract the model. */
const MAX_STALE_RECORDS = 10;

export interface RecordSelection {
  critical: RankedRecord[];
  /** The other traps, decisions, preferences and relevant facts that are not stale, best first. */
  notes: RankedRecord[];
  /**
   * The subset of `notes` that gets space regardless of rank: the newest decisions and preferences
   * and the best traps, interleaved.
   */
  guaranteed: RankedRecord[];
  /** Plans and specs. */
  plans: RankedRecord[];
  stale: RankedRecord[];
}

/**
 * Groups the records by section, without near duplicates. `maxLines` is how many lines could fit.
 */
export async function selectRecords(
  ranked: RankedRecord[],
  locator: Locator,
  maxLines: number,
): Promise<RecordSelection> {
  const { take, stale } = recordSelector<RankedRecord>(locator);
  const isCritical = ({ kind, severity }: RankedRecord): boolean =>
    kind === "trap" && severity === "critical";
  const isPlanOrSpec = ({ kind }: RankedRecord): boolean => kind === "plan" || kind === "spec";
  const rest = ranked.filter((item) =>
    !isCritical(item) && (item.kind !== "fact" || item.isRelevant)
  );
  const ofKind = (wanted: string): RankedRecord[] => rest.filter(({ kind }) => kind === wanted);
  const newest = (kind: string): RankedRecord[] =>
    ofKind(kind).sort((a, b) => b.updated - a.updated);

  const critical = await take(ranked.filter(isCritical).sort(protectedFirst), maxLines);
  const notes = await take(rest.filter((item) => !isPlanOrSpec(item)), maxLines);
  const topOfEachKind = [
    await take(newest("decision"), NEWEST_PER_KIND),
    await take(newest("preference"), NEWEST_PER_KIND),
    await take(ofKind("trap"), NEWEST_PER_KIND),
  ];
  const guaranteed = Array.from(
    { length: NEWEST_PER_KIND },
    (_, index) => topOfEachKind.flatMap((kind) => kind[index] ?? []),
  )
    .flat();
  const plans = await take(rest.filter(isPlanOrSpec), maxLines);

  const usedGroups = new Set<DuplicateGroup<RankedRecord>>();
  const takeUnused = (groups: DuplicateGroup<RankedRecord>[]): RankedRecord[] =>
    groups.filter((group) => !usedGroups.has(group) && usedGroups.add(group)).map(({ best }) =>
      best
    );
  const selection = {
    critical: takeUnused(critical),
    notes: takeUnused([...notes, ...guaranteed]),
    plans: takeUnused(plans),
  };
  const staleGroups = groupDuplicates(
    stale.sort((a, b) => b.score - a.score).slice(0, 10 * MAX_STALE_RECORDS),
  );
  return {
    ...selection,
    guaranteed: [...new Set(guaranteed.map(({ best }) => best))].filter((item) =>
      selection.notes.includes(item)
    ),
    stale: staleGroups.slice(0, MAX_STALE_RECORDS).map(({ best }) => best),
  };
}
