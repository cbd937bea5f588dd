/** Reading the lessons that are kept ready, which is all that a hook usually does. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { ownerPath } from "../home/layout.ts";
import { exists } from "../system/files.ts";
import { readLessons, type ReadyLessons } from "./lesson.ts";

/** The most that a hook spends on making them. */
const HOOK_TIME = 200;
const NONE: ReadyLessons = { lessons: [], errorCues: [] };

/** A project's lessons. They are made here only if they are missing, as after a purge or a sync. */
export async function lessonsOf(context: Context, project: string): Promise<ReadyLessons> {
  if (!context.config.lessons) return NONE;
  const kept = readLessons(context.env, project);
  if (kept && !kept.partial) return kept;
  if (!exists(ownerPath(context.env, project, "sessions"))) return NONE;
  const limited = context.isHook ? withTimeLimit(context, HOOK_TIME) : context;
  return await (await import("./refresh.ts")).refreshLessons(limited, project);
}
