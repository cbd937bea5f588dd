/** Finds the sessions that were active in a period, from only the two ends of each file. */
import type { Environment } from "../../system/environment.ts";
import {
  isActivity,
  readEntries,
  readStart,
  readTail,
  sessionNames,
  sessionPath,
} from "./session.ts";

/** The time of a session's last activity. Late entries are skipped: their times are older. */
function lastActiveAt(path: string): number {
  for (let bytes = 2048;; bytes *= 32) {
    const { entries, whole } = readTail(path, bytes);
    const last = entries.findLast((entry) => !entry.late && isActivity(entry));
    if (last || whole) return Math.max(0, ...entries.filter(isActivity).map(({ at }) => at));
  }
}

/** Returns the sessions that started by `until`, and were last active at or after `since`. */
export function sessionsBetween(
  env: Environment,
  project: string,
  { since, until }: { since?: number; until?: number },
): string[] {
  return sessionNames(env, project).filter((name) => {
    const path = sessionPath(env, project, name);
    return (since === undefined || lastActiveAt(path) >= since) &&
      (until === undefined || (readStart(path)?.at ?? 0) <= until);
  });
}

/**
 * Returns the time of the project's last activity before `time`, or undefined if there was none.
 */
export function lastActivityBefore(
  env: Environment,
  project: string,
  time: number,
): number | undefined {
  const latest = sessionsBetween(env, project, { until: time }).reduce((latest, name) => {
    const path = sessionPath(env, project, name);
    const end = lastActiveAt(path);
    if (end < time) return Math.max(latest, end);
    return readEntries(path).filter((entry) => isActivity(entry) && entry.at < time)
      .reduce((later, { at }) => Math.max(later, at), latest);
  }, 0);
  return latest || undefined;
}
