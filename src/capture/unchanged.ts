/**
 * Uses a transcript's cursor to detect that there is nothing new to capture. This module is
 * separate from `transcript.ts`, so that a session's start can make that check without loading the
 * transcript readers and redaction.
 */
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import type { Turn } from "../hosts/shared/transcripts/turns.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { stampOf, statOf } from "../system/files.ts";
import { sessionPath } from "../vault/sessions/session.ts";
import { isCaptureAllowedIn } from "./consent.ts";
import { type Cursor, cursorPath, readCursor } from "./cursor.ts";
import type { QueuedSession } from "./queue.ts";

type SessionKey = Pick<QueuedSession, "host" | "session" | "project">;

/**
 * The result of a capture. `added` and `prompts` count what was new, and `compactions` is the
 * transcript's total.
 */
export interface CaptureProgress {
  added: number;
  prompts: number;
  compactions: number;
  /** False when time ran out first. */
  done: boolean;
  /** Set when the last prompt, or its text, was left out. */
  isWithholding?: boolean;
  /** The turns of the last batch that was read. They are not redacted. */
  turns?: Turn[];
}

export const mayStore = (context: Context, { project }: SessionKey): boolean =>
  isCaptureAllowedIn(context, project.checkout?.top);

/**
 * Returns the path of a transcript's cursor. While nothing may be stored, a hook still counts
 * compactions. It uses a separate cursor for that, because the real cursor must not skip turns from
 * the time when capture was on.
 */
export function cursorFileOf(context: Context, key: SessionKey, transcript: string): string {
  const name = sessionName(key.host, key.session);
  const label = mayStore(context, key) ? transcript : `${transcript} unstored`;
  return cursorPath(context.env, name, label);
}

/**
 * Whether the session's file is smaller than the cursor recorded, as after a restore or a clean-up
 * of the vault.
 */
export function isAheadOfVault(context: Context, { project, size }: Cursor, name: string): boolean {
  return memoryOf(context).hasLocalVault &&
    (statOf(sessionPath(context.env, project.id, name))?.size ?? 0) < (size ?? 0);
}

export function progressFromCursor(
  { compactions, thread }: Cursor,
): Pick<CaptureProgress, "compactions" | "isWithholding"> {
  return { compactions, isWithholding: !!thread.withheld?.exchange };
}

/** Returns the cursor if it has reached the transcript's end, and the vault has what was read. */
export function finishedCursor(
  context: Context,
  key: SessionKey,
  transcript: string,
): Cursor | undefined {
  const cursor = readCursor(cursorFileOf(context, key, transcript));
  const isFinished = cursor?.stamp === stampOf(statOf(transcript)) &&
    !isAheadOfVault(context, cursor, sessionName(key.host, key.session));
  return isFinished ? cursor : undefined;
}

export function nothingNew(cursor: Cursor): CaptureProgress {
  return { added: 0, prompts: 0, done: true, ...progressFromCursor(cursor) };
}
