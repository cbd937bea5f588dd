/** Reading the lessons that are kept ready, which is all that a hook usually does. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { ownerPath } from "../home/layout.ts";
import { NO_DEADLINE } from "../system/deadline.ts";
import { exists } from "../system/files.ts";
import { type Lesson, readLessons } from "./lesson.ts";

/** The most that a hook spends on making them. */
const HOOK_TIME = 200;

/** A project's lessons. They are made here only if they are missing, as after a purge or a sync. */
export async function lessonsOf(context: Context, project: string): Promise<Lesson[]> {
  if (!context.config.lessons) return [];
  const kept = readLessons(context.env, project);
  if (kept && !kept.partial) return kept.lessons;
  if (!exists(ownerPath(context.env, project, "sessions"))) return [];
  const limited = context.deadline === NO_DEADLINE ? context : withTimeLimit(context, HOOK_TIME);
  return (await (await import("./refresh.ts")).refreshLessons(limited, project)).lessons;
}
