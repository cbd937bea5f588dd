/**
 * The times in which one session must not be captured, where only its hooks could tell: it ran with
 * `CARRYOVER_OFF=1`, or in an ignored folder that its transcript may not name.
 */
import { sessionName } from "../home/layout.ts";
import { statePath } from "../home/state.ts";
import type { Turn } from "../hosts/shared/transcripts/turns.ts";
import type { Environment } from "../system/environment.ts";
import { modifiedAt, readState, statOf, writeState } from "../system/files.ts";

export interface Pause {
  reason: "hooksOff" | "ignored";
  from: number;
  /** Absent until the session ends, or a hook sees that it may be captured again. */
  until?: number;
  /** When the last paused hook ran, and whether that was at the end of a turn. */
  seen: number;
  isIdle?: boolean;
}

/** A damaged file may have said anything, so it pauses all that came before its last change. */
export function readPauses(env: Environment, name: string): Pause[] {
  const path = statePath(env, "pauses", name);
  const info = statOf(path);
  if (!info) return [];
  const pauses = readState<Pause[]>(path);
  const isSound = Array.isArray(pauses) && pauses.every((pause) => pause?.from >= 0);
  const until = modifiedAt(info);
  return isSound ? pauses : [{ reason: "hooksOff", from: 0, until, seen: until }];
}

/** Saves a pause, in place of those of its kind that it covers. */
export function savePause(env: Environment, name: string, pause: Pause, others: Pause[]): void {
  const kept = others.filter(({ reason, from }) => reason !== pause.reason || from < pause.from);
  writeState(statePath(env, "pauses", name), [...kept, pause]);
}

/** A name that a session shares with its forks, which open with a copy of the same turn. */
export function familyName(host: string, turns: Turn[]): string | undefined {
  const first = turns.find(({ type, id, at }) => type === "user" && id && at);
  return first && sessionName(host, `family ${first.id} ${first.at}`);
}
