/**
 * Pauses: periods in which one session must not be captured, because it ran with `CARRYOVER_OFF=1`
 * or in an ignored folder. The transcript may show neither, so the session's hooks record the
 * periods.
 */
import { sessionName } from "../home/layout.ts";
import { listState, statePath } from "../home/state.ts";
import type { Turn } from "../hosts/shared/transcripts/turns.ts";
import type { Environment } from "../system/environment.ts";
import { modifiedAt, readState, statOf, writeState } from "../system/files.ts";
import { HOUR } from "../system/time.ts";

export interface Pause {
  reason: "hooksOff" | "ignored";
  from: number;
  /** Absent until the session ends, or a hook sees that it may be captured again. */
  until?: number;
  /** When the last hook of the pause ran. */
  seen: number;
  /** Set when that hook ran at the end of a turn or of the session. */
  isIdle?: boolean;
}

/**
 * Reads a session's pauses. To be safe, a damaged file counts as a pause up to the file's mtime.
 */
export function readPauses(env: Environment, name: string): Pause[] {
  const path = statePath(env, "pauses", name);
  const info = statOf(path);
  if (!info) return [];
  const pauses = readState<Pause[]>(path);
  const isValid = Array.isArray(pauses) && pauses.every((pause) => pause?.from >= 0);
  const until = modifiedAt(info);
  return isValid ? pauses : [{ reason: "hooksOff", from: 0, until, seen: until }];
}

/**
 * Whether a session of the host is in the middle of a turn under `CARRYOVER_OFF=1`. A session that
 * has fired no hook for an hour is taken to have crashed.
 */
export function isAnyTurnUncaptured(env: Environment, host: string): boolean {
  const since = env.now() - HOUR;
  return listState(env, "pauses")
    .filter(({ path, parts: [name] }) =>
      name?.startsWith(`${host}-`) && modifiedAt(statOf(path)) > since
    )
    .flatMap(({ parts: [name = ""] }) => readPauses(env, name))
    .some(({ reason, until, isIdle }) => reason === "hooksOff" && until === undefined && !isIdle);
}

/**
 * Saves `pause` and `others`, except for other pauses with the same reason that start no earlier.
 */
export function savePause(env: Environment, name: string, pause: Pause, others: Pause[]): void {
  const remaining = others.filter(({ reason, from }) =>
    reason !== pause.reason || from < pause.from
  );
  writeState(statePath(env, "pauses", name), [...remaining, pause]);
}

/**
 * Returns a name that a session shares with its forks. It is made from the first prompt, which
 * forks copy.
 */
export function forkFamilyName(host: string, turns: Turn[]): string | undefined {
  const firstPrompt = turns.find(({ type, id, at }) => type === "user" && id && at);
  return firstPrompt && sessionName(host, `family ${firstPrompt.id} ${firstPrompt.at}`);
}
