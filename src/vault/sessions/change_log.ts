/**
 * A log of which sessions have grown, so that derived caches need not check every session file.
 * Each reader keeps its own cursor into the log. A reader whose cursor is no longer valid checks
 * all sessions. The log uses neither cache helper, because it lists events and is derived from no
 * file.
 */
import type { Context } from "../../home/context.ts";
import { invalidatePrefilter } from "../../events/prefilter/invalidate.ts";
import { statePath } from "../../home/state.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { readSlice, removeFile, statOf } from "../../system/files.ts";
import { randomId } from "../../system/hash.ts";
import { appendText, checksumBefore } from "../../system/lines.ts";
import { invalidateRecent } from "./recent.ts";

const MAX_LOG_BYTES = 256 * 1024;

/** Logs that a session has grown. Call it after writing the session's file. */
export function logSessionGrown(env: Environment, project: string, name: string): void {
  const path = statePath(env, "sessionChanges", project);
  // The random id makes a new log differ from a deleted log, so that old cursors never match.
  if (appendText(path, `${randomId()} ${name}\n`) > MAX_LOG_BYTES) removeFile(path);
}

/** Logs a session change other than a plain append, and invalidates the caches that it affects. */
export function logSessionRewritten(context: Context, project: string, name: string): void {
  logSessionGrown(context.env, project, name);
  invalidateRecent(context, project);
  invalidateLessons(context.env, project);
}

/** Deletes the lessons cache, so that the next reader rebuilds it. */
export function removeLessonsFile(env: Environment, project: string): void {
  attempt(() => removeFile(statePath(env, "lessons", project)));
}

/** Deletes the lessons cache, and the prefilter's word lists that were built from it. */
export function invalidateLessons(env: Environment, project: string): void {
  removeLessonsFile(env, project);
  invalidatePrefilter(env);
}

/**
 * Returns the sessions that have grown since the cursor (undefined if the cursor is invalid), and
 * the next cursor.
 */
export function changesSince(
  env: Environment,
  project: string,
  cursor: string,
): { grown: string[] | undefined; cursor: string } {
  const path = statePath(env, "sessionChanges", project);
  const size = statOf(path)?.size || attempt(() => appendText(path, `${randomId()} \n`)) || 0;
  const cursorAt = (offset: number): string => `${offset} ${checksumBefore(path, offset)}`;
  const offset = parseInt(cursor);
  const text = offset > 0 && offset <= size && cursor === cursorAt(offset)
    ? attempt(() => readSlice(path, offset, size - offset))
    : undefined;
  const grown = text?.split("\n").flatMap((line) => line.split(" ")[1] || []);
  return { grown: grown && [...new Set(grown)], cursor: cursorAt(size) };
}
