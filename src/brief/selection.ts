/** Selects which ranked records a brief may show, and groups them by section. */
import type { Locator } from "../projects/locator.ts";
import { type Copies, groupCopies } from "../vault/records/copies.ts";
import { protectedFirst } from "../vault/records/record.ts";
import { NEWEST, sieve } from "../vault/records/sifting.ts";
import type { Ranked } from "./ranking.ts";

/** More stale records would only distract the model. */
const MOST_STALE = 10;

export interface Selection {
  critical: Ranked[];
  /** The other traps, decisions, preferences and relevant facts that are not stale, best first. */
  notes: Ranked[];
  /**
   * The subset of `notes` that gets space regardless of rank: the newest decisions and preferences
   * and the best traps, interleaved.
   */
  assured: Ranked[];
  /** Plans and specs. */
  work: Ranked[];
  stale: Ranked[];
}

/**
 * Groups the records by section, without near duplicates. `maxLines` is how many lines could fit.
 */
export async function selectRecords(
  ranked: Ranked[],
  locator: Locator,
  most: number,
): Promise<Selection> {
  const { take, stale } = sieve<Ranked>(locator);
  const isCritical = ({ kind, severity }: Ranked): boolean =>
    kind === "trap" && severity === "critical";
  const isWork = ({ kind }: Ranked): boolean => kind === "plan" || kind === "spec";
  const rest = ranked.filter((item) =>
    !isCritical(item) && (item.kind !== "fact" || item.pertinent)
  );
  const ofKind = (wanted: string): Ranked[] => rest.filter(({ kind }) => kind === wanted);
  const newest = (kind: string): Ranked[] => ofKind(kind).sort((a, b) => b.updated - a.updated);

  const critical = await take(ranked.filter(isCritical).sort(protectedFirst), most);
  const notes = await take(rest.filter((item) => !isWork(item)), most);
  const kinds = [
    await take(newest("decision"), NEWEST),
    await take(newest("preference"), NEWEST),
    await take(ofKind("trap"), NEWEST),
  ];
  const assured = Array.from({ length: NEWEST }, (_, at) => kinds.flatMap((kind) => kind[at] ?? []))
    .flat();
  const work = await take(rest.filter(isWork), most);

  const told = new Set<Copies<Ranked>>();
  const untold = (groups: Copies<Ranked>[]): Ranked[] =>
    groups.filter((group) => !told.has(group) && told.add(group)).map(({ best }) => best);
  const selection = {
    critical: untold(critical),
    notes: untold([...notes, ...assured]),
    work: untold(work),
  };
  const worst = groupCopies(stale.sort((a, b) => b.score - a.score).slice(0, 10 * MOST_STALE));
  return {
    ...selection,
    assured: [...new Set(assured.map(({ best }) => best))].filter((item) =>
      selection.notes.includes(item)
    ),
    stale: worst.slice(0, MOST_STALE).map(({ best }) => best),
  };
}
