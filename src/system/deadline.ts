/** Deadlines, which bound the time that hooks and other work may take. */

/** A moment on the `performance.now()` clock. Synchronous work checks it between chunks. */
export type Deadline = number;

export const NO_DEADLINE: Deadline = Infinity;

/** Returns the deadline `milliseconds` from now, or `limit` if that is earlier. */
export function deadlineIn(milliseconds: number, limit: Deadline = NO_DEADLINE): Deadline {
  return Math.min(limit, performance.now() + milliseconds);
}

export function isPast(deadline: Deadline): boolean {
  return performance.now() >= deadline;
}

/**
 * Returns a signal that aborts at the deadline. `setTimeout` is avoided, because loading its Node
 * timers costs half of a hook's start-up time.
 */
export function signalAt(deadline: Deadline): AbortSignal {
  const remainingMs = Math.ceil(deadline - performance.now());
  return AbortSignal.timeout(Math.min(Math.max(remainingMs, 1), 2 ** 31 - 1));
}

/**
 * Returns the result of `work`, or undefined if the deadline comes first. The work is not
 * cancelled.
 */
export function raceDeadline<T>(work: Promise<T>, deadline: Deadline): Promise<T | undefined> {
  if (deadline === NO_DEADLINE) return work;
  return new Promise((resolve, reject) => {
    const signal = signalAt(deadline);
    const expire = (): void => resolve(undefined);
    signal.addEventListener("abort", expire);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", expire));
  });
}
