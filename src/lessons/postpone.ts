/**
 * Decides whether a hook may store commands without updating the lessons.
 *
 * A session stops after every turn, but its lessons are usually not read before the next session
 * starts. A hook therefore only notes the session as `postponed` in the lessons cache. The session's
 * end, or the first reader of the lessons, does the update.
 *
 * One reader cannot ask for an update: the bridge, which drops a failed command unless the command
 * matches the cached `repairCues`. So entries that could add a cue are never postponed. A cue needs
 * two sessions with the same fix for the same error, and only one session is postponed at a time.
 * That session can thus add a cue only for an error that another session is known to have fixed.
 *
 * For example, the first session that fixes "Cannot find module" with `npm ci` is postponed. When a
 * second session meets that error, each of its turns updates the lessons until it has a fix too.
 */
import { type Context, withNamedLock } from "../home/context.ts";
import { sessionsStamp } from "../vault/sessions/folder_stamp.ts";
import { type Entry, readStart, sessionPath } from "../vault/sessions/session.ts";
import { lessonsCache } from "./lesson.ts";

/**
 * The most of a session's file that may wait for the next reader of its digest or of the lessons.
 * This keeps a session's start short, however long the previous session was.
 */
export const MAX_POSTPONED_BYTES = 64 * 1024;

/** Entries that were appended to a session's file, and the file's size before and after. */
export interface Growth {
  session: string;
  entries: Entry[];
  sizeBefore: number;
  size: number;
}

async function errorSignaturesIn(
  { env }: Context,
  project: string,
  { session, entries }: Growth,
): Promise<string[]> {
  const lines = entries.flatMap((entry) => entry.type === "error" && entry.text || []);
  if (lines.length === 0) return [];
  const { errorSignature } = await import("./error_signature.ts");
  const top = readStart(sessionPath(env, project, session))?.worktree;
  return lines.flatMap((line) => errorSignature(line, top) ?? []);
}

/** Notes the growth for a later update, and returns false if the lessons must be updated now. */
export async function postponeLearning(
  context: Context,
  project: string,
  growth: Growth,
): Promise<boolean> {
  const { session, sizeBefore, size } = growth;
  const errors = await errorSignaturesIn(context, project, growth);
  return await withNamedLock(context, `${project}.lessons`, () => {
    const stamp = sessionsStamp(context.env, project);
    const cache = lessonsCache(context.env, project);
    const file = cache.current(stamp);
    if (!file || file.partial) return false;
    const { postponed = { session, offset: sizeBefore }, fixedErrors, awaitingFix } = file;
    const mayAddCue = postponed.session !== session || awaitingFix.includes(session) ||
      errors.some((error) => fixedErrors.includes(error));
    if (mayAddCue || size - postponed.offset > MAX_POSTPONED_BYTES) return false;
    if (!file.postponed) cache.write({ ...file, postponed }, stamp);
    return true;
  });
}
