/** Reading the lessons that are kept ready, which is all that a hook usually does. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { sessionsStamp } from "../vault/sessions/folder_stamp.ts";
import { lessonsCache, type ReadyLessons } from "./lesson.ts";

/** The most that a hook spends on making them. */
const HOOK_TIME = 200;
const NONE: ReadyLessons = { lessons: [], errorCues: [] };

/** A project's lessons. They are made here only if the cache is outdated, as after a purge or a sync. */
export async function lessonsOf(context: Context, project: string): Promise<ReadyLessons> {
  if (!context.config.lessons) return NONE;
  const stamp = sessionsStamp(context.env, project);
  if (!stamp) return NONE;
  const kept = lessonsCache(context.env, project).current(stamp);
  if (kept && !kept.partial) return kept;
  const limited = context.isHook ? withTimeLimit(context, HOOK_TIME) : context;
  return await (await import("./refresh.ts")).refreshLessons(limited, project);
}
