/**
 * Captures the sessions that are waiting in the queue (`queue.ts`), and removes finished sessions
 * from it.
 */
import type { Context } from "../home/context.ts";
import { writeJournal } from "../home/journal.ts";
import { findHookHost } from "../hosts/hooks.ts";
import { loadTranscripts, locateTranscript } from "../hosts/transcripts.ts";
import { isPast } from "../system/deadline.ts";
import { attempt, codeOf, describeError } from "../system/errors.ts";
import { exists, statOf } from "../system/files.ts";
import { DAY, HOUR, MINUTE } from "../system/time.ts";
import { isIgnored } from "./consent.ts";
import { listQueued, type QueuedSession, removeQueued, writeQueued } from "./queue.ts";
import { type CaptureProgress, finishedCursor, nothingNew } from "./unchanged.ts";

/** The reason given to the user when capture runs out of time before the end of a transcript. */
export const BACKLOG_REASON = "a transcript is longer than one hook can read";

/**
 * Returns the transcript's path, or undefined if there is no such file. A session may be queued
 * before the host writes its transcript, so the queued path can be wrong and is then looked up
 * again.
 */
function findExistingTranscript(
  { env }: Context,
  { host, session, project, transcript }: QueuedSession,
): string | undefined {
  if (!transcript || exists(transcript)) return transcript;
  const locatedPath = locateTranscript(env, findHookHost(host), session, project.checkout?.top);
  return locatedPath && exists(locatedPath) ? locatedPath : undefined;
}

/**
 * Captures a queued session. Returns undefined if there is nothing to capture from, such as no
 * transcript.
 */
export async function captureQueued(
  context: Context,
  queued: QueuedSession,
): Promise<CaptureProgress | undefined> {
  if (queued.held) {
    if (isIgnored(context, queued.project.checkout?.top)) return undefined;
    const { storeEntries } = await import("./transcript.ts");
    const stored = await storeEntries(context, queued, { entries: queued.held, replayed: true });
    return { ...stored, compactions: 0, done: true };
  }
  const transcript = findExistingTranscript(context, queued);
  if (!transcript) return undefined;
  const finished = finishedCursor(context, queued, transcript);
  if (finished) return nothingNew(finished);
  const source = await loadTranscripts(queued.host);
  const { captureTranscript } = await import("./transcript.ts");
  return source && await captureTranscript(context, source, queued, transcript);
}

/** Records in the queue why capture is unfinished. An undefined `waiting` clears the reason. */
export function setWaitingReason(
  { env }: Context,
  queued: QueuedSession,
  waiting: string | undefined,
): void {
  if (queued.waiting !== waiting) attempt(() => writeQueued(env, { ...queued, waiting }));
  queued.waiting = waiting;
}

/** Whether the host has created the session's transcript, and has not written to it yet. */
function isStillEmpty({ transcript, held }: QueuedSession): boolean {
  const info = transcript && !held ? statOf(transcript) : undefined;
  return !!info?.isFile && info.size === 0;
}

/** Captures a queued session, and dequeues it if no more is expected. Errors go to the journal. */
async function catchUpSession(context: Context, queued: QueuedSession): Promise<void> {
  const { env } = context;
  const { host, session, project, at, ended, held } = queued;
  const journalEntry = { at: env.now(), host, event: "catch-up", session, project: project.id };
  try {
    const progress = isStillEmpty(queued) ? undefined : await captureQueued(context, queued);
    if (progress?.added) writeJournal(env, { ...journalEntry, captured: progress.added });
    setWaitingReason(context, queued, progress?.done === false ? BACKLOG_REASON : undefined);
    // A host may write its last lines after the last hook, and a crashed host fires no last hook.
    // The session therefore stays queued for a while.
    const keepQueuedMs = ended ? MINUTE : progress || !queued.transcript ? HOUR : DAY;
    if (queued.waiting || (!held && env.now() - at < keepQueuedMs)) return;
    removeQueued(env, queued);
  } catch (error) {
    if (codeOf(error) === "BUSY") return;
    const waiting = describeError(error);
    if (waiting !== queued.waiting) writeJournal(env, { ...journalEntry, error: waiting });
    setWaitingReason(context, queued, waiting);
  }
}

/**
 * Captures the queued sessions of one project, or of all projects, until the deadline. Returns all
 * the sessions that were in the queue at the start.
 */
export async function catchUp(context: Context, project?: string): Promise<QueuedSession[]> {
  const queue = listQueued(context.env, project);
  // Turns from before capture was switched off stay queued until it is switched on again.
  if (context.config.capture === "off") return queue;
  const withHeldEntries = queue.filter((queued) => queued.held).reverse();
  for (const queued of new Set([...withHeldEntries, ...queue])) {
    if (isPast(context.deadline)) break;
    await catchUpSession(context, queued);
  }
  return queue;
}
