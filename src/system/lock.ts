import { basename } from "pathe";
import { type Deadline, raceDeadline } from "./deadline.ts";
import { Failure } from "./errors.ts";
import { inFolder } from "./files.ts";

/** Runs `work` under an operating-system lock, which dies with the process and cannot go stale. */
export async function withLock<T>(
  path: string,
  deadline: Deadline,
  work: () => T | Promise<T>,
): Promise<T> {
  const options = { write: true, create: true, mode: 0o600 };
  const file = inFolder(path, () => Deno.openSync(path, options));
  if (!file.tryLockSync(true)) {
    const waiting = file.lock(true).then(() => true);
    if (!await raceDeadline(waiting, deadline)) {
      // The request cannot be withdrawn, so let go as soon as it is granted.
      waiting.catch(() => {}).finally(() => file.close());
      throw new Failure("BUSY", `Another carryover process holds "${basename(path)}": try again`);
    }
  }
  try {
    return await work();
  } finally {
    file.close();
  }
}
