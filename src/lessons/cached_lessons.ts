/** Reads a project's lessons from the cache, which is all that a hook usually needs to do. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { sessionsStamp } from "../vault/sessions/folder_stamp.ts";
import { lessonsCache, type ProjectLessons } from "./lesson.ts";

/** The longest that a hook may spend rebuilding the lessons. */
const HOOK_TIMEOUT_MS = 200;
const NO_LESSONS: ProjectLessons = { lessons: [], errorCues: [] };

/**
 * Returns a project's lessons. Rebuilds them only if the cache is incomplete or outdated, as after
 * a purge or a sync.
 */
export async function lessonsOf(context: Context, project: string): Promise<ProjectLessons> {
  if (!context.config.lessons) return NO_LESSONS;
  const stamp = sessionsStamp(context.env, project);
  if (!stamp) return NO_LESSONS;
  const cached = lessonsCache(context.env, project).current(stamp);
  if (cached && !cached.partial) return cached;
  const limitedContext = context.isHook ? withTimeLimit(context, HOOK_TIMEOUT_MS) : context;
  return await (await import("./refresh.ts")).refreshLessons(limitedContext, project);
}
