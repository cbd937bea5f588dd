/** Working through the queue. */
import type { Context } from "../home/context.ts";
import { writeJournal } from "../home/journal.ts";
import { findHookHost } from "../hosts/hooks.ts";
import { loadTranscripts, locateTranscript } from "../hosts/transcripts.ts";
import { isPast } from "../system/deadline.ts";
import { attempt, codeOf, describeError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { DAY, HOUR, MINUTE } from "../system/time.ts";
import { isIgnored } from "./consent.ts";
import { dropQueued, listQueued, type QueuedSession, writeQueued } from "./queue.ts";
import type { Progress } from "./transcript.ts";

export const BACKLOG = "a transcript is longer than one hook can read";

/** The transcript, if it exists. One that was queued before the host wrote it may lie elsewhere. */
function transcriptOf(
  { env }: Context,
  { host, session, project, transcript }: QueuedSession,
): string | undefined {
  if (!transcript || exists(transcript)) return transcript;
  const found = locateTranscript(env, findHookHost(host), session, project.checkout?.top);
  return found && exists(found) ? found : undefined;
}

/** Captures a queued session. Undefined means that its transcript does not exist. */
export async function captureQueued(
  context: Context,
  queued: QueuedSession,
): Promise<Progress | undefined> {
  if (queued.held) {
    if (isIgnored(context, queued.project.checkout?.top)) return undefined;
    const { storeEntries } = await import("./transcript.ts");
    const stored = await storeEntries(context, queued, { entries: queued.held, replayed: true });
    return { ...stored, compactions: 0, done: true };
  }
  const transcript = transcriptOf(context, queued);
  if (!transcript) return undefined;
  const source = await loadTranscripts(queued.host);
  const { captureTranscript } = await import("./transcript.ts");
  return source && await captureTranscript(context, source, queued, transcript);
}

/** Notes in the queue why work is left, or that none is. */
export function noteWaiting(
  { env }: Context,
  queued: QueuedSession,
  waiting: string | undefined,
): void {
  if (queued.waiting !== waiting) attempt(() => writeQueued(env, { ...queued, waiting }));
  queued.waiting = waiting;
}

async function replay(context: Context, queued: QueuedSession): Promise<void> {
  const { env } = context;
  const { host, session, project, at, ended, held } = queued;
  const entry = { at: env.now(), host, event: "catch-up", session, project: project.id };
  try {
    const progress = await captureQueued(context, queued);
    if (progress?.added) writeJournal(env, { ...entry, captured: progress.added });
    noteWaiting(context, queued, progress?.done === false ? BACKLOG : undefined);
    // A host may write its last lines after the last hook, and a crashed one fires no last hook.
    const kept = ended ? MINUTE : progress || !queued.transcript ? HOUR : DAY;
    if (queued.waiting || (!held && env.now() - at < kept)) return;
    dropQueued(env, queued);
  } catch (error) {
    if (codeOf(error) === "BUSY") return;
    const waiting = describeError(error);
    if (waiting !== queued.waiting) writeJournal(env, { ...entry, error: waiting });
    noteWaiting(context, queued, waiting);
  }
}

/** Works through one project's queue, or every project's, while there is time. Gives it back. */
export async function catchUp(context: Context, project?: string): Promise<QueuedSession[]> {
  const queue = listQueued(context.env, project);
  // What was said before capture was switched off waits until it is switched on again.
  if (context.config.capture === "off") return queue;
  const held = queue.filter((queued) => queued.held).reverse();
  for (const queued of new Set([...held, ...queue])) {
    if (isPast(context.deadline)) break;
    await replay(context, queued);
  }
  return queue;
}
