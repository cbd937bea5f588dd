/**
 * Streams the turns of a line-based transcript, which the host may have compressed with Zstandard.
 * The decompressed text is never written to disk.
 */
import type { Transcripts } from "../hosts/shared/transcripts/reader.ts";
import type { Turn } from "../hosts/shared/transcripts/turns.ts";
import { NO_DEADLINE } from "../system/deadline.ts";
import { LIMITS } from "../system/limits.ts";
import { splitLines } from "../system/lines.ts";
import { decompressChunks } from "../system/zstd.ts";
import { readDocument } from "./document.ts";
import {
  isConversationTurn,
  type LineTranscripts,
  readBatch,
  transcriptChunks,
} from "./reading.ts";

export const isCompressed = (path: string): boolean => path.endsWith(".zst");

/** Yields all the turns of a line-based transcript, compressed or not, one batch at a time. */
export function* turnBatches(
  source: LineTranscripts,
  path: string,
  batchBytes?: number,
): Generator<Turn[]> {
  const chunks = transcriptChunks(path);
  const stream = splitLines(
    isCompressed(path) ? decompressChunks(chunks, LIMITS.decompressed) : chunks,
  );
  // This iterator has no `return` method, so the `break` that ends a batch leaves the stream open.
  const lines = { [Symbol.iterator]: () => ({ next: () => stream.next() }) };
  try {
    for (let position = { offset: 0, state: {}, done: false }; !position.done;) {
      const batch = readBatch(source, path, { ...position, lines }, NO_DEADLINE, batchBytes);
      position = { ...position, offset: batch.offset, done: batch.done };
      yield batch.turns;
    }
  } finally {
    stream.return(undefined);
  }
}

/**
 * Returns a transcript's first turns, up to the first conversation turn. A transcript that is not
 * line-based is returned whole.
 */
export function openingTurns(source: Transcripts, path: string): Turn[] {
  if (source.form !== "lines") return readDocument(source, path) ?? [];
  const turns: Turn[] = [];
  for (const batch of turnBatches(source, path, 0)) {
    turns.push(...batch);
    if (batch.some((turn) => turn.type === "about" && turn.internal)) break;
    // Read on past a message that the user queued: it precedes the record with the session's
    // folder.
    if (
      batch.some((turn) => isConversationTurn(turn) && !("via" in turn && turn.via === "queued"))
    ) break;
  }
  return turns;
}
