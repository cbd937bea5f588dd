/** The repairs that sessions agree on, and the commands that are known to fail at first use. */
import { checksum } from "../system/hash.ts";
import type { Mishap } from "./evidence.ts";
import { type Fix, mended } from "./fixes.ts";
import type { History } from "./history.ts";
import type { Repair } from "./lesson.ts";
import { isRetired } from "./working.ts";

/** How many sessions must agree, among how many of the latest that had the error. */
const AGREED = 2;
const LATEST = 10;
/** A warning needs the first use to have failed alike in this many sessions running. */
const KEPT_FAILING = 3;
const MOST = 200;

type Sighting = Mishap & { session: string };

function grouped<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  return [...Map.groupBy(items, keyOf).values()];
}

/** The commands that a fix asks for, given the one that failed. */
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

/** Whether the command has since passed as it was, at first use and twice running. */
function isMoot(base: string, history: History): boolean {
  const firsts = history.usesOf(base);
  return firsts.slice(0, 2).filter(({ firstError }) => firstError === undefined).length === 2;
}

function repairOf(all: Sighting[], history: History): Repair | undefined {
  const latest = all.slice(0, LATEST);
  const fixed = latest.filter(({ fix }) => fix);
  const ways = grouped(fixed, ({ fix }) => JSON.stringify(fix));
  // Two sessions running outweigh any number before them.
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

/** One lesson for each fix, whichever errors it mends. Warnings come first. */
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
