/** Reads a project's lessons from the cache, which is all that a hook usually needs to do. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { sessionsStamp } from "../vault/sessions/folder_stamp.ts";
import { lessonsCache, type ReadyLessons } from "./lesson.ts";

/** The longest that a hook may spend rebuilding the lessons. */
const HOOK_TIME = 200;
const NONE: ReadyLessons = { lessons: [], errorCues: [] };

/**
 * Returns a project's lessons. Rebuilds them only if the cache is incomplete or outdated, as after
 * a purge or a sync.
 */
export async function lessonsOf(context: Context, project: string): Promise<ReadyLessons> {
  if (!context.config.lessons) return NONE;
  const stamp = sessionsStamp(context.env, project);
  if (!stamp) return NONE;
  const kept = lessonsCache(context.env, project).current(stamp);
  if (kept && !kept.partial) return kept;
  const limited = context.isHook ? withTimeLimit(context, HOOK_TIME) : context;
  return await (await import("./refresh.ts")).refreshLessons(limited, project);
}
