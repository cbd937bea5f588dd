/**
 * Derives command lessons: the checks (test, build, …) that passed recently in a project, each in
 * the form that passed most often.
 */
import { checksum } from "../system/hash.ts";
import { lessonBranches, visitsTo } from "./branch_evidence.ts";
import type { CommandHistory } from "./command_history.ts";
import type { BranchVisit } from "./evidence.ts";
import type { WorkingCommand } from "./lesson.ts";

/**
 * Recency is counted in sessions that passed a check and not in days, so that lessons survive a
 * break in the work.
 */
const RECENT_SESSIONS = 20;
/** Each session counts for this fraction of the next newer session. */
const DECAY_PER_SESSION = 0.9;
/**
 * A command no longer works if it never passed in this many of the latest sessions that tried it.
 */
const FAILURES_UNTIL_BROKEN = 3;
const MAX_PER_CHECK_KIND = 4;
const MAX_COMMANDS = 10;

/**
 * Returns whether commands with this `base` have stopped working: the program or script is missing,
 * or the latest sessions all failed.
 */
export function hasStoppedWorking(base: string, history: CommandHistory): boolean {
  const latest = history.usesOf(base).slice(0, FAILURES_UNTIL_BROKEN);
  const failed = latest.filter((use) => use.passed.length === 0 && use.firstError !== undefined);
  return !!latest[0]?.isMissing || failed.length === FAILURES_UNTIL_BROKEN;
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

function tallyPasses(history: CommandHistory): Tally[] {
  const recentSessions = history.sessions.filter(([, { uses }]) =>
    uses.some(({ passed }) => passed.length > 0)
  )
    .slice(0, RECENT_SESSIONS);
  const byGroup = new Map<string, Tally>();
  for (const [age, [name, { uses }]] of recentSessions.entries()) {
    for (const { key, check, base, passed } of uses) {
      const safe = passed.filter((command) => !history.isHarmful(command));
      if (!check || safe.length === 0 || hasStoppedWorking(base, history)) continue;
      // In a monorepo, the same command in different folders is counted separately.
      const group = `${/^cd \S+/.exec(base)?.[0] ?? ""} ${key}`;
      const tally = byGroup.get(group) ??
        { key, check, sessions: new Set(), weight: 0, forms: new Map() };
      byGroup.set(group, tally);
      if (!tally.sessions.has(name)) tally.weight += DECAY_PER_SESSION ** age;
      tally.sessions.add(name);
      for (const command of safe) {
        const weight = DECAY_PER_SESSION ** age * (command.endsWith("<path>") ? 0.3 : 1);
        tally.forms.set(command, (tally.forms.get(command) ?? 0) + weight);
      }
    }
  }
  return [...byGroup.values()].sort((a, b) => b.weight - a.weight);
}

/** Returns the branches on which exactly this command has passed, in all the sessions. */
function branchesWherePassed(command: string, { sessions }: CommandHistory): BranchVisit[] {
  return sessions.flatMap(([, evidence]) => {
    const passes = evidence.uses.flatMap(({ passedOn }) =>
      passedOn.filter(([passed]) => passed === command)
    );
    return visitsTo(passes.map(([, branch]) => branch), evidence);
  });
}

/**
 * Returns the command lessons: first the best command for each kind of check, and then the others.
 */
export function workingCommands(history: CommandHistory): WorkingCommand[] {
  const chosen: { tally: Tally; rank: number }[] = [];
  for (const tally of tallyPasses(history)) {
    const sameKind = chosen.filter((other) => other.tally.check === tally.check);
    // A command from a single session is kept only if fewer than two of its kind are chosen, or
    // none if it runs a script file.
    const isOneOff = tally.sessions.size < 2 &&
      (/\.\w+$/.test(tally.key) ? 0 : 1) < sameKind.length;
    if (!isOneOff && sameKind.length < MAX_PER_CHECK_KIND) {
      const isDuplicateKey = sameKind.some((other) => other.tally.key === tally.key);
      chosen.push({ tally, rank: sameKind.length === 0 ? 0 : isDuplicateKey ? 2 : 1 });
    }
  }
  return chosen.sort((a, b) => a.rank - b.rank).slice(0, MAX_COMMANDS).map(({ tally }) => {
    const { key, check, sessions, forms } = tally;
    const [command = ""] = [...forms].sort(([a, x], [b, y]) => y - x || a.length - b.length)[0] ??
      [];
    return {
      id: `command-${checksum(`${/^cd \S+/.exec(command)?.[0] ?? ""} ${key}`).slice(-8)}`,
      kind: "command",
      text: `${check}: \`${command}\``,
      sessions: [...sessions],
      branches: lessonBranches(branchesWherePassed(command, history)),
      check,
      command,
    };
  });
}
