/** Loads and saves the state that is kept between the hooks of one session. */
import type { Coverage } from "../capture/coverage.ts";
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { deadlineIn } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { overwriteState, readState } from "../system/files.ts";
import { withTemporaryLock } from "../system/lock.ts";
import type { EntryOf } from "../vault/sessions/session.ts";
import type { CheckpointState } from "./checkpoint.ts";
import type { DeliveryState } from "./delivery.ts";

/**
 * The state of one session or subagent. It is stored as JSON, so the field names must not change.
 */
export type SessionState = DeliveryState & CheckpointState & {
  /** Whether the user has been warned that capture is behind. */
  warned?: boolean;
  /** The name of the session whose handoff this session was first given. */
  follows?: string;
  /** The link to the session that `carryover resume` chose for this session. */
  resumes?: EntryOf<"resumes">;
  /**
   * The name of a session whose handoff was shown in short form. A prompt to continue gets the full
   * form.
   */
  shortHandoff?: string;
  /** The checkout's branch when the session began, or when its last turn ended. */
  branch?: string;
  /** When the prompt of the turn in progress was sent. */
  turnBegan?: number;
  /** Set once a hook has run while the session's text was not to be stored. */
  hasGaps?: boolean;
  /** How much of the turns in hook payloads was understood, and by which `READER_VERSION`. */
  coverage?: Coverage & { reader: number };
};

const LOCK_TIMEOUT_MS = 600;

export function readSessionState(env: Environment, project: string, name: string): SessionState {
  const state = readState<SessionState>(statePath(env, "sessionState", project, name));
  return Array.isArray(state?.shown) ? state : { shown: [] };
}

/** Copies the state. Loading `structuredClone` would cost every hook more than this does. */
const copyOf = (state: SessionState): SessionState => JSON.parse(JSON.stringify(state));

/** Returns the fields of `state` that differ from `original`, including those set to undefined. */
function changedFields(original: SessionState, state: SessionState): Partial<SessionState> {
  return Object.fromEntries(
    Object.entries(state).filter(([field, value]) =>
      JSON.stringify(value) !== JSON.stringify(original[field as keyof SessionState])
    ),
  );
}

/**
 * Runs `work` on a session's state under a lock, and saves the state. If locking fails, for example
 * because a slow start holds the lock, runs `work` unlocked. Each hook therefore saves only the
 * fields that it changed, and leaves the other hook's changes in place.
 */
export async function withSessionState<T>(
  { env, deadline }: Context,
  project: string,
  name: string,
  work: (state: SessionState, save: () => boolean) => Promise<T>,
): Promise<T> {
  let hasStarted = false;
  const run = async (): Promise<T> => {
    hasStarted = true;
    const state = readSessionState(env, project, name);
    let saved = copyOf(state);
    const save = (): boolean =>
      attempt(() => {
        overwriteState(statePath(env, "sessionState", project, name), {
          ...readSessionState(env, project, name),
          ...changedFields(saved, state),
        });
        saved = copyOf(state);
        return true;
      }) ?? false;
    try {
      return await work(state, save);
    } finally {
      save();
    }
  };
  try {
    return await withTemporaryLock(
      statePath(env, "sessionStateLock", name),
      deadlineIn(LOCK_TIMEOUT_MS, deadline),
      run,
    );
  } catch (error) {
    if (hasStarted) throw error;
    return await run();
  }
}
