/**
 * Stores a batch of captured entries, and keeps the session's digest and the project's lessons close
 * to up to date. Their readers fold in what is missing, so a hook in the middle of a session leaves
 * a small batch to the end of the session, or else to the next reader.
 */
import {
  digestNewSession,
  digestOf,
  revisesPast,
  undigestedBytes,
} from "../handoff/digest/cache.ts";
import { type Context, withTimeLimit } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import type { Identity } from "../projects/projects.ts";
import { statOf } from "../system/files.ts";
import { invalidateLessons, removeLessonsFile } from "../vault/sessions/change_log.ts";
import { type Entry, sessionPath, withSessionLock } from "../vault/sessions/session.ts";
import { type EntryBatch, storeBatch, type StoreResult } from "../capture/dedupe/store_entries.ts";
import { lessonsCache } from "./lesson.ts";
import { type Growth, MAX_POSTPONED_BYTES, postponeLearning } from "./postpone.ts";

const LEARNING_TIMEOUT_MS = 200;

const endsSession = (entries: Entry[]): boolean => entries.some(({ type }) => type === "end");

/** Whether there is a command, or a result whose call was in an earlier batch and may be a command. */
function mayHaveCommand(entries: Entry[]): boolean {
  const calls = entries.filter((entry) => entry.type === "tool");
  const callIds = new Set(calls.map(({ call }) => call));
  return calls.some(({ command }) => command) ||
    entries.some((entry) => "call" in entry && entry.call && !callIds.has(entry.call));
}

async function updateDigest(context: Context, project: string, growth: Growth): Promise<void> {
  const { session, entries, size } = growth;
  const mayPostpone = context.isHook && !endsSession(entries) && !entries.some(revisesPast) &&
    undigestedBytes(context.env, project, session, size) <= MAX_POSTPONED_BYTES;
  if (mayPostpone) return;
  // If this fails, the brief updates the digest. The lock prevents a concurrent purge.
  await withSessionLock(context, session, () => digestOf(context, project, session))
    .catch(() => {});
}

async function updateLessons(context: Context, project: string, growth: Growth): Promise<void> {
  const { env, config, isHook } = context;
  const isEnd = endsSession(growth.entries);
  const isDue = mayHaveCommand(growth.entries) ||
    (isEnd && lessonsCache(env, project).previous()?.postponed);
  if (!isDue) return;
  // With the file removed, the prefilter's word lists contain nothing from lessons, and the bridge
  // notices when the setting changes.
  if (!config.lessons) return removeLessonsFile(env, project);
  // An import stores many sessions, and rebuilds the lessons once at the end.
  if (!isHook) return invalidateLessons(env, project);
  const limitedContext = withTimeLimit(context, LEARNING_TIMEOUT_MS);
  try {
    if (!isEnd && await postponeLearning(limitedContext, project, growth)) return;
    await (await import("./refresh.ts")).learnFrom(limitedContext, project, growth.session);
  } catch {
    invalidateLessons(env, project);
  }
}

export async function storeAndLearn(
  context: Context,
  project: Identity,
  batch: EntryBatch,
): Promise<StoreResult> {
  const session = sessionName(batch.start.host, batch.start.session);
  const sizeBefore = statOf(sessionPath(context.env, project.id, session))?.size ?? 0;
  let isDigested = false;
  const digestAtOnce = async (entries: Entry[]): Promise<void> => {
    isDigested = await digestNewSession(context, project.id, session, entries).catch(() => false);
  };
  // A hook may postpone the digest, and has to watch its deadline while it folds.
  const stored = await storeBatch(
    context,
    project,
    batch,
    context.isHook ? undefined : digestAtOnce,
  );
  if (stored.added === 0) return stored;
  const growth = { session, entries: batch.entries, sizeBefore, size: stored.size };
  if (!isDigested) await updateDigest(context, project.id, growth);
  await updateLessons(context, project.id, growth);
  return stored;
}
