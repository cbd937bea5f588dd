/**
 * The transcript readers of earlier releases skipped kinds of entry that the current readers
 * capture. A cursor's `reader` says which version read the transcript. If that is not
 * `READER_VERSION`, `import` reads the transcript again up to the cursor, and adds the skipped
 * entries to the stored session.
 */
import { type Cursor, READER_VERSION } from "../capture/cursor.ts";
import type { ConversionState } from "../capture/entries.ts";
import { type LineTranscripts, readBatch } from "../capture/reading.ts";
import type { Turn } from "../hosts/shared/transcripts/turns.ts";
import { NO_DEADLINE } from "../system/deadline.ts";

/** Stores a batch of turns, and updates `position` for the next batch. */
type StoreTurns = (turns: Turn[], position: Pick<Cursor, "thread">) => Promise<{ added: number }>;

/** Returns how many entries were added, and marks the cursor as read by the current reader. */
export async function backfillEntries(
  source: LineTranscripts,
  cursor: Cursor,
  cwd: string | undefined,
  store: StoreTurns,
): Promise<number> {
  const { path, offset: until } = cursor;
  const thread: ConversionState = { cwd: cwd ?? cursor.thread.cwd };
  const position = { offset: 0, skipping: false, state: {}, thread };
  let added = 0;
  for (let done = false; !done;) {
    const batch = readBatch(source, path, { ...position, until }, NO_DEADLINE);
    added += (await store(batch.turns, position)).added;
    Object.assign(position, { offset: batch.offset, skipping: batch.skipping });
    done = batch.done;
  }
  // Hooks continue from the current reader's state, such as the commands that are still running.
  Object.assign(cursor.thread, { coverage: thread.coverage, calls: thread.calls });
  // The end of the stored session may have changed, so the next batch is compared with all of it.
  Object.assign(cursor, { reader: READER_VERSION, repeating: true, state: position.state });
  return added;
}
