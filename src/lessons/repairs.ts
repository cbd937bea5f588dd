/**
 * Derives repair lessons: fixes that worked for the same error in several sessions. A repair is
 * also a warning if its command keeps failing on the first run.
 */
import { checksum } from "../system/hash.ts";
import type { Mishap } from "./evidence.ts";
import { type Fix, mended } from "./fixes.ts";
import type { History } from "./history.ts";
import type { Repair } from "./lesson.ts";
import { isRetired } from "./working.ts";

/** How many sessions must have used the same fix. */
const AGREED = 2;
/** Only this many of the latest sessions with the error are compared. */
const LATEST = 10;
/**
 * A warning requires the first run to have failed with the same error in this many consecutive
 * sessions.
 */
const KEPT_FAILING = 3;
const MOST = 200;

type Sighting = Mishap & { session: string };

function grouped<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  return [...Map.groupBy(items, keyOf).values()];
}

/** Returns the commands that a fix recommends, given the command that failed. */
function commandsOf(fix: Fix, failed: string): string[] {
  if ("first" in fix) return fix.first;
  const from = fix.from.join(" ");
  const base = [...fix.from, ...failed.slice(from.length).trim().split(" ").filter(Boolean)];
  return [mended(fix, { key: "", base, options: [] }) ?? failed];
}

export function advice(fix: Fix, failed: string, commands = commandsOf(fix, failed)): string {
  const quoted = commands.map((command) => `\`${command}\``).join(" and ");
  return "first" in fix ? `run ${quoted} before \`${failed}\`` : `use ${quoted}, not \`${failed}\``;
}

function keepsFailing(base: string, error: string, history: History): boolean {
  const firsts = history.usesOf(base).slice(0, KEPT_FAILING);
  return firsts.filter(({ firstError }) => firstError === error).length === KEPT_FAILING;
}

/**
 * Returns whether the unchanged command passed on its first run in the last two sessions that ran
 * it.
 */
function isMoot(base: string, history: History): boolean {
  const firsts = history.usesOf(base);
  return firsts.slice(0, 2).filter(({ firstError }) => firstError === undefined).length === 2;
}

/**
 * Derives a repair from all the occurrences of one error, latest first. Returns undefined if too
 * few sessions agree on a fix, or if the fix is obsolete or harmful.
 */
function repairOf(all: Sighting[], history: History): Repair | undefined {
  const latest = all.slice(0, LATEST);
  const fixed = latest.filter(({ fix }) => fix);
  const ways = grouped(fixed, ({ fix }) => JSON.stringify(fix));
  // If the two latest fixes agree, they win over any number of older fixes. Otherwise the most
  // common fix wins.
  const way = ways.find((way) => way[1] && way[1] === fixed[1]) ??
    ways.sort((a, b) => b.length - a.length)[0] ?? [];
  const { fix, error } = way[0] ?? {};
  if (!fix || !error || way.length < AGREED || way.length < latest.length / 5) return undefined;
  const bases = grouped(way, ({ base = "" }) => base).sort((a, b) => b.length - a.length)
    .map(([first]) => first?.base ?? "");
  const warned = bases.find((base) => keepsFailing(base, error, history));
  const failed = warned ?? bases[0] ?? "";
  const commands = commandsOf(fix, failed);
  const isPast = !("first" in fix) && fix.add.length === 0 && isMoot(failed, history);
  if (
    isPast || commands.some((command) => history.isHarmful(command) || isRetired(command, history))
  ) {
    return undefined;
  }
  if ("first" in fix && history.isHarmful(failed)) return undefined;
  const alike = all.filter((other) => JSON.stringify(other.fix) === JSON.stringify(fix));
  return {
    id: `repair-${checksum(JSON.stringify(fix)).slice(-8)}`,
    kind: "repair",
    text: advice(fix, failed, commands),
    sessions: alike.map(({ session }) => session),
    errors: [error],
    programs: [...new Set(alike.flatMap(({ programs }) => programs))],
    fix,
    failed,
    warns: warned ? true : undefined,
  };
}

/**
 * Returns one repair for each distinct fix, which may cover several errors. Warnings come first.
 */
export function agreedRepairs(history: History): Repair[] {
  const sightings = history.sessions.flatMap(([session, { mishaps }]) =>
    mishaps.map((mishap) => ({ ...mishap, session }))
  );
  const repairs = grouped(sightings, ({ error }) => error)
    .flatMap((all) => repairOf(all, history) ?? [])
    .sort((a, b) => Number(!!b.warns) - Number(!!a.warns) || b.sessions.length - a.sessions.length);
  return grouped(repairs, ({ id }) => id).slice(0, MOST).map((same) => {
    const union = (field: "sessions" | "errors" | "programs"): string[] => [
      ...new Set(same.flatMap((repair) => repair[field])),
    ];
    return {
      ...same[0] as Repair,
      sessions: union("sessions"),
      errors: union("errors"),
      programs: union("programs"),
    };
  });
}

export function errorCuesOf(repairs: Repair[], { sessions }: History): string[] {
  const errors = new Set(repairs.flatMap(({ errors }) => errors));
  const mishaps = sessions.flatMap(([, { mishaps }]) => mishaps);
  return [...new Set(mishaps.filter(({ error }) => errors.has(error)).map(({ cue }) => cue))];
}
