/**
 * Derives repair lessons: fixes that worked for the same error in several sessions. A repair is
 * also a warning if its command keeps failing on the first run.
 */
import { checksum } from "../system/hash.ts";
import { adviceText } from "./advice.ts";
import { lessonBranches, visitsTo } from "./branch_evidence.ts";
import type { BranchVisit, SeenError } from "./evidence.ts";
import { formsOf } from "./command_forms.ts";
import type { Fix, Resolution } from "./fixes.ts";
import type { CommandHistory } from "./command_history.ts";
import type { LessonsFile, Repair } from "./lesson.ts";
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
/** Folders that installs and builds create. */
const GENERATED_FOLDER =
  /(?:^|\/)(?:node_modules|vendor|\.?v?env[\w.-]*|\.[tn]ox|_?build[\w-]*|out|dist|target|gen|generated)(?:\/|$)/;

type ErrorOccurrence = SeenError & Partial<Resolution> & { session: string; visits: BranchVisit[] };

function groupsBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  return [...Map.groupBy(items, keyOf).values()];
}

/** Returns the files that a command needs. A package such as `chart.js` or `psr/log` is no file. */
function pathsOf(command: string): string[] {
  const { key = "", check, options = [], paths = [], possiblePaths = [] } =
    formsOf(command, {})[0] ?? {};
  const lists = (check === "test" ? [] : possiblePaths).filter((path) =>
    /\.(?:txt|proto)$/.test(path)
  );
  if (!/ (?:install|i|add|get|require)$/.test(key)) return [...paths, ...lists];
  const packages = options.filter((word, index) =>
    /^\w/.test(word) &&
    !/^(?:-[rcC]|--(?:requirement|file|prefix|dir|cwd))$/.test(options[index - 1] ?? "")
  );
  return [...paths, ...lists].filter((path) =>
    !packages.some((name) => `/${path}`.endsWith(`/${name}`))
  );
}

/**
 * Returns the files that must exist before commands are run in order. What an earlier command
 * creates need not exist yet, as `vendor/bin/phpunit` need not before `composer install`.
 */
function pathsNeededBy(commands: string[]): string[] {
  return commands.flatMap((command, index) => {
    const earlier = commands.slice(0, index);
    const isCreated = (path: string): boolean =>
      earlier.some((step) =>
        GENERATED_FOLDER.test(path) || [" -o ", " -B "].some((flag) => step.includes(flag + path))
      );
    return pathsOf(command).filter((path) => !isCreated(path));
  });
}

/**
 * Words a fix by the commands that the sessions ran, most common first. A run of the whole check
 * goes before a run of some files. If no command may be shown, the text names only its program.
 */
function wordingsOf(fix: Fix, occurrences: ErrorOccurrence[]): Repair["wordings"] {
  const shortestFirst = occurrences.flatMap(({ examples = [] }) => examples)
    .sort((a, b) => a.passed.length - b.passed.length);
  const examples = groupsBy(shortestFirst, ({ passed }) => passed)
    .sort((a, b) => Number(a[0]?.rank) - Number(b[0]?.rank) || b.length - a.length)
    .map(([example]) => example);
  return (examples.length > 0 ? examples : [undefined]).flatMap((example) => {
    const advice = adviceText(fix, example);
    const text = example ? advice : `${advice} if ${occurrences[0]?.programs.at(-1)} fails`;
    const paths = pathsNeededBy([...fix.first ?? [], ...example ? [example.passed] : []]);
    return advice && text ? { text, example, paths } : [];
  });
}

/** Dismissals are stored by id, so a fix keeps the shape that its id has always been made from. */
function idOf({ first, rewrite }: Fix): string {
  const identity = { first, ...rewrite && { from: rewrite.from, to: rewrite.to, add: [] } };
  return `repair-${checksum(JSON.stringify(identity)).slice(-8)}`;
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
 * few sessions agree on a fix, or if the fix is obsolete.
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
  const ofFailed = fixGroup.filter(({ base }) => base === failed);
  const wordings = wordingsOf(fix, ofFailed);
  const { first = [], rewrite } = fix;
  const rewritten = rewrite &&
    [...rewrite.to, failed.slice(rewrite.from.join(" ").length)].join(" ").replace(/ +/g, " ")
      .trim();
  const recommended = rewritten ? [...first, rewritten] : first;
  const isObsolete = rewrite && passesWithoutFix(failed, history);
  if (!wordings[0] || isObsolete || recommended.some((base) => hasStoppedWorking(base, history))) {
    return undefined;
  }
  const withSameFix = occurrences.filter((other) =>
    JSON.stringify(other.fix) === JSON.stringify(fix)
  );
  return {
    id: idOf(fix),
    kind: "repair",
    text: wordings[0].text,
    wordings,
    sessions: withSameFix.map(({ session }) => session),
    branches: withSameFix.flatMap(({ visits }) => visits),
    errors: [error],
    programs: [...new Set(withSameFix.flatMap(({ programs }) => programs))],
    fix,
    failed,
    warns: alwaysFailingBase && wordings[0].example ? true : undefined,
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

/**
 * Summarises the fixes in the history, for hooks that only ask whether a repair is possible. The
 * cues cover every fix that enough sessions agree on, even a fix that is obsolete or outvoted now,
 * because later commands can make that fix a repair again. `dismissedIds` are left out of the cues.
 */
export function summariseFixes(
  { sessions }: CommandHistory,
  dismissedIds: string[],
): Pick<LessonsFile, "repairCues" | "fixedErrors" | "awaitingFix"> {
  const seenErrors = sessions.flatMap(([, { errors }]) => errors);
  const fixed = seenErrors.filter(({ fix }) => fix);
  const agreed = groupsBy(fixed, ({ error, fix }) => JSON.stringify([error, fix]))
    .filter((group) => group.length >= MIN_AGREEING_SESSIONS).flat()
    .filter(({ fix }) => fix && !dismissedIds.includes(idOf(fix)));
  const agreedErrors = new Set(agreed.map(({ error }) => error));
  const fixedErrors = new Set(fixed.map(({ error }) => error));
  const phrases = seenErrors.filter(({ error }) => agreedErrors.has(error)).map(({ cue }) => cue);
  return {
    repairCues: {
      programs: [...new Set(agreed.flatMap(({ programs }) => programs))],
      phrases: [...new Set(phrases)],
    },
    fixedErrors: [...fixedErrors],
    awaitingFix: sessions
      .filter(([, { errors }]) => errors.some(({ error, fix }) => !fix && fixedErrors.has(error)))
      .map(([name]) => name),
  };
}
