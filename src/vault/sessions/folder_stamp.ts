/**
 * Invalidation for the caches that are derived from all of a project's sessions. A hook has no time
 * to stat every session, so these caches carry the stamp of the sessions' folder, which changes
 * when a file is added, removed or replaced. Capture updates the caches itself when it appends to a
 * file.
 */
import { type DerivedCache, derivedCache } from "../../home/cache/derived.ts";
import { type Context, withNamedLock, withTimeLimit } from "../../home/context.ts";
import { ownerPath } from "../../home/layout.ts";
import { statePath } from "../../home/state.ts";
import type { Environment } from "../../system/environment.ts";
import { exists, stampOf, statOf } from "../../system/files.ts";

/** The list of recent sessions is not among these: `updateRecentSession` gives it the new stamp. */
const RESTAMPED_CACHES = ["lessons", "firstEntryIdsChecked"] as const;

/** The stamps of a file or a folder before and after a write. */
export interface StampChange {
  before: string;
  after: string;
}

/**
 * Returns the stamp of the sessions' folder, or "" if there is none. It is not a `settledStamp`,
 * because capture needs the stamp right after a write.
 */
export function sessionsStamp(env: Environment, project: string): string {
  return stampOf(statOf(ownerPath(env, project, "sessions")));
}

export function sessionsCache<Value>(
  env: Environment,
  name: "recent" | typeof RESTAMPED_CACHES[number],
  project: string,
): DerivedCache<Value> {
  return derivedCache(statePath(env, name, project), { inPlace: true });
}

/**
 * Keeps the caches current after capture itself has changed the folder's stamp, as a new session
 * does.
 */
export async function restampCaches(
  context: Context,
  project: string,
  { before, after }: StampChange,
): Promise<void> {
  for (const name of before === after ? [] : RESTAMPED_CACHES) {
    if (!exists(statePath(context.env, name, project))) continue;
    // A cache that stays locked keeps its old stamp, and is rebuilt when it is next read.
    await withNamedLock(withTimeLimit(context, 50), `${project}.${name}`, () => {
      const cache = sessionsCache<unknown>(context.env, name, project);
      const value = cache.current(before);
      if (value) cache.write(value, after);
    }).catch(() => {});
  }
}
