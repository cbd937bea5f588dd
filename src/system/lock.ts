/**
 * Exclusive file locks between processes. A lock that is not acquired by its deadline throws BUSY.
 */
import { basename } from "pathe";
import { type Deadline, isPast, raceDeadline } from "./deadline.ts";
import { attempt, Failure } from "./errors.ts";
import { statOf, withParentFolders } from "./files.ts";

const busyError = (path: string): Failure =>
  new Failure("BUSY", `Another carryover process holds "${basename(path)}": try again`);

async function acquire(path: string, deadline: Deadline): Promise<Deno.FsFile> {
  const options = { write: true, create: true, mode: 0o600 };
  const file = withParentFolders(path, () => Deno.openSync(path, options));
  if (file.tryLockSync(true)) return file;
  const lockRequest = file.lock(true).then(() => true);
  if (await raceDeadline(lockRequest, deadline)) return file;
  // The lock request cannot be cancelled, so release the lock as soon as it is granted.
  lockRequest.catch(() => {}).finally(() => file.close());
  throw busyError(path);
}

/**
 * Runs `work` under an operating-system lock, which is released when the process dies and so cannot
 * go stale.
 */
export async function withLock<T>(
  path: string,
  deadline: Deadline,
  work: () => T | Promise<T>,
): Promise<T> {
  const file = await acquire(path, deadline);
  try {
    return await work();
  } finally {
    file.close();
  }
}

/**
 * Like `withLock`, but deletes the lock file afterwards. For per-session locks, whose files would
 * pile up.
 */
export async function withTemporaryLock<T>(
  path: string,
  deadline: Deadline,
  work: () => T | Promise<T>,
): Promise<T> {
  for (let isFirst = true; isFirst || !isPast(deadline); isFirst = false) {
    const file = await acquire(path, deadline);
    try {
      // The previous holder deleted the file that was locked here. Other processes would lock a new
      // file, so retry.
      if (file.statSync().ino !== statOf(path)?.ino) continue;
      try {
        return await work();
      } finally {
        attempt(() => Deno.removeSync(path));
      }
    } finally {
      file.close();
    }
  }
  throw busyError(path);
}
