/**
 * Derives command lessons: the checks (test, build, …) that passed recently in a project, each in
 * the form that passed most often.
 */
import { checksum } from "../system/hash.ts";
import type { History } from "./history.ts";
import type { WorkingCommand } from "./lesson.ts";

/**
 * Recency is counted in sessions that passed a check and not in days, so that lessons survive a
 * break in the work.
 */
const LATELY = 20;
/** Each session counts for this fraction of the next newer session. */
const FADE = 0.9;
/**
 * A command no longer works if it never passed in this many of the latest sessions that tried it.
 */
const GIVEN_UP = 3;
const MOST_OF_A_KIND = 4;
const MOST = 10;

/**
 * Returns whether commands with this `base` have stopped working: the program or script is missing,
 * or the latest sessions all failed.
 */
export function isRetired(base: string, history: History): boolean {
  const latest = history.usesOf(base).slice(0, GIVEN_UP);
  const failed = latest.filter((use) => use.passed.length === 0 && use.firstError !== undefined);
  return !!latest[0]?.isGone || failed.length === GIVEN_UP;
}

/** The passes of one command in one folder, across sessions. Recent passes weigh more. */
interface Tally {
  key: string;
  check: WorkingCommand["check"];
  sessions: Set<string>;
  weight: number;
  /** The weight of each variant of the full command. */
  forms: Map<string, number>;
}

function tallies(history: History): Tally[] {
  const lately = history.sessions.filter(([, { uses }]) =>
    uses.some(({ passed }) => passed.length > 0)
  )
    .slice(0, LATELY);
  const all = new Map<string, Tally>();
  for (const [age, [name, { uses }]] of lately.entries()) {
    for (const { key, check, base, passed } of uses) {
      const safe = passed.filter((command) => !history.isHarmful(command));
      if (!check || safe.length === 0 || isRetired(base, history)) continue;
      // In a monorepo, the same command in different folders is counted separately.
      const group = `${/^cd \S+/.exec(base)?.[0] ?? ""} ${key}`;
      const tally = all.get(group) ??
        { key, check, sessions: new Set(), weight: 0, forms: new Map() };
      all.set(group, tally);
      if (!tally.sessions.has(name)) tally.weight += FADE ** age;
      tally.sessions.add(name);
      for (const command of safe) {
        const weight = FADE ** age * (command.endsWith("<path>") ? 0.3 : 1);
        tally.forms.set(command, (tally.forms.get(command) ?? 0) + weight);
      }
    }
  }
  return [...all.values()].sort((a, b) => b.weight - a.weight);
}

/**
 * Returns the command lessons: first the best command for each kind of check, and then the others.
 */
export function workingCommands(history: History): WorkingCommand[] {
  const chosen: { tally: Tally; rank: number }[] = [];
  for (const tally of tallies(history)) {
    const kin = chosen.filter((other) => other.tally.check === tally.check);
    // A command from a single session is kept only if fewer than two of its kind are chosen, or
    // none if it runs a script file.
    const isOneOff = tally.sessions.size < 2 && (/\.\w+$/.test(tally.key) ? 0 : 1) < kin.length;
    if (!isOneOff && kin.length < MOST_OF_A_KIND) {
      const isRepeat = kin.some((other) => other.tally.key === tally.key);
      chosen.push({ tally, rank: kin.length === 0 ? 0 : isRepeat ? 2 : 1 });
    }
  }
  return chosen.sort((a, b) => a.rank - b.rank).slice(0, MOST).map(({ tally }) => {
    const { key, check, sessions, forms } = tally;
    const [command = ""] = [...forms].sort(([a, x], [b, y]) => y - x || a.length - b.length)[0] ??
      [];
    return {
      id: `command-${checksum(`${/^cd \S+/.exec(command)?.[0] ?? ""} ${key}`).slice(-8)}`,
      kind: "command",
      text: `${check}: \`${command}\``,
      sessions: [...sessions],
      check,
      command,
    };
  });
}
