/**
 * Stores a batch of captured entries, and updates the session's digest and the project's lessons.
 */
import { digestOf } from "../handoff/digest/cache.ts";
import { type Context, withTimeLimit } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import type { Identity } from "../projects/projects.ts";
import { invalidateLessons, removeLessonsFile } from "../vault/sessions/change_log.ts";
import { withSessionLock } from "../vault/sessions/session.ts";
import { type EntryBatch, storeBatch, type StoreResult } from "../capture/dedupe/store_entries.ts";
import { lessonsCache } from "./lesson.ts";

const LEARNING_TIMEOUT_MS = 200;

/**
 * Returns whether a batch could change the lessons. A command that only looks things up can only
 * have a word rejected, or show that a rejected word is now accepted. A result whose call was in an
 * earlier batch might, because its command is unknown here.
 */
async function mayAffectLessons(
  { env }: Context,
  project: string,
  { entries }: EntryBatch,
): Promise<boolean> {
  const calls = entries.filter((entry) => entry.type === "tool");
  const callIds = new Set(calls.map(({ call }) => call));
  if (entries.some((entry) => "call" in entry && entry.call && !callIds.has(entry.call))) {
    return true;
  }
  const commands = calls.flatMap(({ command }) => command || []);
  if (commands.length === 0) return false;
  if (entries.some(({ type }) => type === "error")) return true;
  const { readCommandLine } = await import("../text/commands/outcome.ts");
  if (commands.some((command) => readCommandLine(command).jobs.length > 0)) return true;
  return !!lessonsCache(env, project).previous()?.lessons.some((lesson) =>
    lesson.kind === "rejection" && commands.some((command) => command.includes(lesson.word))
  );
}

export async function storeAndLearn(
  context: Context,
  project: Identity,
  batch: EntryBatch,
): Promise<StoreResult> {
  const stored = await storeBatch(context, project, batch);
  if (stored.added === 0) return stored;
  const name = sessionName(batch.start.host, batch.start.session);
  // Update the digest now to save the next brief the work. If this fails, the brief updates it. The
  // lock prevents a concurrent purge.
  await withSessionLock(context, name, () => digestOf(context, project.id, name)).catch(() => {});
  if (!await mayAffectLessons(context, project.id, batch)) return stored;
  const discardLessons = (): void => invalidateLessons(context.env, project.id);
  // With the file removed, the prefilter's word lists contain nothing from lessons, and the bridge
  // notices when the setting changes.
  if (!context.config.lessons) removeLessonsFile(context.env, project.id);
  // An import stores many sessions, and rebuilds the lessons once at the end.
  else if (!context.isHook) discardLessons();
  else {
    const { learnFrom } = await import("./refresh.ts");
    await learnFrom(withTimeLimit(context, LEARNING_TIMEOUT_MS), project.id, name).catch(
      discardLessons,
    );
  }
  return stored;
}
