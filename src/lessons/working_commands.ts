/**
 * Derives the candidates for command lessons: the checks (test, build, …) that passed recently in a
 * project, each with the ways in which it was run.
 */
import { checksum } from "../system/hash.ts";
import type { CheckKind } from "../text/commands/commands.ts";
import { leavesPartOut } from "./allowed/checks.ts";
import type { CommandHistory } from "./command_history.ts";
import { variantsOf, type WeighedPass } from "./command_variants.ts";
import { toldAs, type WorkingCommand } from "./lesson.ts";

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
const MAX_CANDIDATES_PER_KIND = 8;

/**
 * Returns whether commands with this `base` have stopped working: the program or script is missing,
 * or the latest sessions all failed. Single tests that fail in different ways say nothing against
 * their runner.
 */
export function hasStoppedWorking(base: string, history: CommandHistory): boolean {
  const latest = history.usesOf(base).slice(0, FAILURES_UNTIL_BROKEN);
  const failed = latest.filter(({ passed, firstError, wasLimited }) =>
    passed.length === 0 && firstError !== undefined &&
    (!wasLimited || (firstError !== "" && firstError === latest[0]?.firstError))
  );
  return !!latest[0]?.isMissing || failed.length === FAILURES_UNTIL_BROKEN;
}

/** The passes of one check, across sessions. Recent passes weigh more. */
interface Tally {
  id: string;
  key: string;
  check: CheckKind;
  sessions: Set<string>;
  weight: number;
  passes: WeighedPass[];
}

const idOf = (name: string): string => `command-${checksum(name).slice(-8)}`;

function tallyPasses(history: CommandHistory): Tally[] {
  const recentSessions = [...history.sessions.entries()]
    .filter(([, [, { uses }]]) => uses.some(({ passed }) => passed.length > 0))
    .slice(0, RECENT_SESSIONS);
  const byGroup = new Map<string, Tally>();
  for (const [age, [sessionIndex, [name, { uses }]]] of recentSessions.entries()) {
    const weight = DECAY_PER_SESSION ** age;
    // After a failed check, leaving a part out is a way around the failure, and is no habit.
    const hasFailedCheck = uses.some(({ check, firstError }) => check && firstError !== undefined);
    for (const { key, check, base, passed } of uses) {
      const safe = passed.filter(({ command }) =>
        !history.isHarmful(command) && !(hasFailedCheck && leavesPartOut(command))
      );
      if (!check || !safe[0] || hasStoppedWorking(base, history)) continue;
      // In a monorepo, the same command in different folders is counted separately. A script is one
      // check however it is started: `./tests/run.py`, or `cd tests && python run.py`.
      const folderAndKey = `${/^cd (?:'[^']+'|\S+)/.exec(base)?.[0] ?? ""} ${key}`;
      const groups = [safe[0].script ?? folderAndKey, folderAndKey].map((name) =>
        `${name} ${check}`
      );
      let tally = groups.map((group) => byGroup.get(group)).find(Boolean);
      if (!tally) {
        // `make lint` and `make lint test` have one key, but are checks of two kinds.
        const isKeyTaken = [...byGroup.values()].some(({ id }) => id === idOf(folderAndKey));
        const id = idOf(isKeyTaken ? `${folderAndKey} ${check}` : folderAndKey);
        tally = { id, key, check, sessions: new Set(), weight: 0, passes: [] };
      }
      for (const group of groups) byGroup.set(group, tally);
      if (!tally.sessions.has(name)) tally.weight += weight;
      tally.sessions.add(name);
      tally.passes.push(...safe.map((pass) => ({ ...pass, base, sessionIndex, weight })));
    }
  }
  return [...new Set(byGroup.values())].sort((a, b) => b.weight - a.weight);
}

/** Returns the candidates for command lessons, most used first. */
export function workingCommands(history: CommandHistory): WorkingCommand[] {
  const candidates: WorkingCommand[] = [];
  for (const { id, key, check, sessions, passes } of tallyPasses(history)) {
    const sameKind = candidates.filter((other) => other.check === check);
    if (sameKind.length === MAX_CANDIDATES_PER_KIND) continue;
    const variants = variantsOf(passes, history);
    const best = toldAs(check, variants[0] ?? { command: "" });
    candidates.push({
      id,
      kind: "command",
      ...best,
      sessions: [...sessions],
      check,
      key,
      variants,
    });
  }
  return candidates;
}
