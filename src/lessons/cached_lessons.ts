/** Reads a project's lessons from the cache, which is all that a hook usually needs to do. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { sessionsStamp } from "../vault/sessions/folder_stamp.ts";
import { type Lesson, lessonsCache, type LessonsFile, type RepairCues } from "./lesson.ts";

/** The longest that a hook may spend rebuilding the lessons. */
const HOOK_TIMEOUT_MS = 200;

/**
 * Returns the cached lessons, or undefined if the project can have none. Rebuilds the lessons only
 * if the cache is incomplete or outdated, as after a purge or a sync, or if the caller
 * `needsPostponed` entries too.
 */
async function loadLessons(
  context: Context,
  project: string,
  needsPostponed: boolean,
): Promise<LessonsFile | undefined> {
  const stamp = context.config.lessons && sessionsStamp(context.env, project);
  if (!stamp) return undefined;
  const cached = lessonsCache(context.env, project).current(stamp);
  if (cached && !cached.partial && !(needsPostponed && cached.postponed)) return cached;
  const limitedContext = context.isHook ? withTimeLimit(context, HOOK_TIMEOUT_MS) : context;
  const { refreshLessons } = await import("./refresh.ts");
  return await refreshLessons(limitedContext, project, cached?.postponed?.session);
}

/** Returns the lessons from everything that the project's sessions hold. */
export async function lessonsOf(context: Context, project: string): Promise<Lesson[]> {
  return (await loadLessons(context, project, true))?.lessons ?? [];
}

export async function repairCuesOf(context: Context, project: string): Promise<RepairCues> {
  return (await loadLessons(context, project, false))?.repairCues ?? { programs: [], phrases: [] };
}
