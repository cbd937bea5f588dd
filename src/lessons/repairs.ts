/**
 * Derives repair lessons: fixes that worked for the same error in several sessions. A repair is
 * also a warning if its command keeps failing on the first run.
 */
import { checksum } from "../system/hash.ts";
import { lessonBranches, visitsTo } from "./branch_evidence.ts";
import type { BranchVisit, SeenError } from "./evidence.ts";
import { applyFix, type Fix } from "./fixes.ts";
import type { CommandHistory } from "./command_history.ts";
import type { Repair } from "./lesson.ts";
import { hasStoppedWorking } from "./working_commands.ts";

/** How many sessions must have used the same fix. */
const MIN_AGREEING_SESSIONS = 2;
/** Only this many of the latest sessions with the error are compared. */
const MAX_COMPARED_SESSIONS = 10;
/**
 * A warning requires the first run to have failed with the same error in this many consecutive
 * sessions.
 */
const FAILURES_FOR_WARNING = 3;
const MAX_REPAIRS = 200;

type ErrorOccurrence = SeenError & { session: string; visits: BranchVisit[] };

function groupsBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  return [...Map.groupBy(items, keyOf).values()];
}

/** Returns the commands that a fix recommends, given the command that failed. */
function commandsOf(fix: Fix, failed: string): string[] {
  if ("first" in fix) return fix.first;
  const from = fix.from.join(" ");
  const base = [...fix.from, ...failed.slice(from.length).trim().split(" ").filter(Boolean)];
  return [applyFix(fix, { key: "", base, options: [] }) ?? failed];
}

export function adviceText(fix: Fix, failed: string, commands = commandsOf(fix, failed)): string {
  const quoted = commands.map((command) => `\`${command}\``).join(" and ");
  return "first" in fix ? `run ${quoted} before \`${failed}\`` : `use ${quoted}, not \`${failed}\``;
}

function keepsFailing(base: string, error: string, history: CommandHistory): boolean {
  const uses = history.usesOf(base).slice(0, FAILURES_FOR_WARNING);
  return uses.filter(({ firstError }) => firstError === error).length === FAILURES_FOR_WARNING;
}

/**
 * Returns whether the unchanged command passed on its first run in the last two sessions that ran
 * it.
 */
function passesWithoutFix(base: string, history: CommandHistory): boolean {
  const uses = history.usesOf(base);
  return uses.slice(0, 2).filter(({ firstError }) => firstError === undefined).length === 2;
}

/**
 * Derives a repair from all the occurrences of one error, latest first. Returns undefined if too
 * few sessions agree on a fix, or if the fix is obsolete or harmful.
 */
function repairOf(occurrences: ErrorOccurrence[], history: CommandHistory): Repair | undefined {
  const latest = occurrences.slice(0, MAX_COMPARED_SESSIONS);
  const fixed = latest.filter(({ fix }) => fix);
  const fixGroups = groupsBy(fixed, ({ fix }) => JSON.stringify(fix));
  // If the two latest fixes agree, they win over any number of older fixes. Otherwise the most
  // common fix wins.
  const fixGroup = fixGroups.find((fixGroup) => fixGroup[1] && fixGroup[1] === fixed[1]) ??
    fixGroups.sort((a, b) => b.length - a.length)[0] ?? [];
  const { fix, error } = fixGroup[0] ?? {};
  if (
    !fix || !error || fixGroup.length < MIN_AGREEING_SESSIONS || fixGroup.length < latest.length / 5
  ) return undefined;
  const bases = groupsBy(fixGroup, ({ base = "" }) => base).sort((a, b) => b.length - a.length)
    .map(([first]) => first?.base ?? "");
  const alwaysFailingBase = bases.find((base) => keepsFailing(base, error, history));
  const failed = alwaysFailingBase ?? bases[0] ?? "";
  const commands = commandsOf(fix, failed);
  const isObsolete = !("first" in fix) && fix.add.length === 0 && passesWithoutFix(failed, history);
  if (
    isObsolete ||
    commands.some((command) => history.isHarmful(command) || hasStoppedWorking(command, history))
  ) {
    return undefined;
  }
  if ("first" in fix && history.isHarmful(failed)) return undefined;
  const withSameFix = occurrences.filter((other) =>
    JSON.stringify(other.fix) === JSON.stringify(fix)
  );
  return {
    id: `repair-${checksum(JSON.stringify(fix)).slice(-8)}`,
    kind: "repair",
    text: adviceText(fix, failed, commands),
    sessions: withSameFix.map(({ session }) => session),
    branches: withSameFix.flatMap(({ visits }) => visits),
    errors: [error],
    programs: [...new Set(withSameFix.flatMap(({ programs }) => programs))],
    fix,
    failed,
    warns: alwaysFailingBase ? true : undefined,
  };
}

/**
 * Returns one repair for each distinct fix, which may cover several errors. Warnings come first.
 */
export function agreedRepairs(history: CommandHistory): Repair[] {
  const allOccurrences = history.sessions.flatMap(([session, evidence]) =>
    evidence.errors.map((seenError) => ({
      ...seenError,
      session,
      visits: visitsTo([seenError.branch], evidence),
    }))
  );
  const repairs = groupsBy(allOccurrences, ({ error }) => error)
    .flatMap((occurrences) => repairOf(occurrences, history) ?? [])
    .sort((a, b) => Number(!!b.warns) - Number(!!a.warns) || b.sessions.length - a.sessions.length);
  return groupsBy(repairs, ({ id }) => id).slice(0, MAX_REPAIRS).map((duplicates) => {
    const union = (field: "sessions" | "errors" | "programs"): string[] => [
      ...new Set(duplicates.flatMap((repair) => repair[field])),
    ];
    return {
      ...duplicates[0] as Repair,
      sessions: union("sessions"),
      branches: lessonBranches(duplicates.flatMap(({ branches = [] }) => branches)),
      errors: union("errors"),
      programs: union("programs"),
    };
  });
}

export function errorCuesOf(repairs: Repair[], { sessions }: CommandHistory): string[] {
  const signatures = new Set(repairs.flatMap(({ errors }) => errors));
  const seenErrors = sessions.flatMap(([, { errors }]) => errors);
  return [
    ...new Set(seenErrors.filter(({ error }) => signatures.has(error)).map(({ cue }) => cue)),
  ];
}
