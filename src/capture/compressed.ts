/** A transcript of lines that its host has compressed. It is read as a stream, and never unpacked. */
import type { Transcripts } from "../hosts/shared/transcripts/source.ts";
import type { Turn } from "../hosts/shared/transcripts/turns.ts";
import { NO_DEADLINE } from "../system/deadline.ts";
import { LIMITS } from "../system/limits.ts";
import { readChunks, readLines, splitLines } from "../system/lines.ts";
import { decompressed } from "../system/zstd.ts";
import { readDocument } from "./document.ts";
import { isSpoken, type LineTranscripts, readBatch } from "./reading.ts";

export const isCompressed = (path: string): boolean => path.endsWith(".zst");

/** All the turns of a file of lines, compressed or not, a batch at a time. */
export function* turnBatches(
  source: LineTranscripts,
  path: string,
  batchBytes?: number,
): Generator<Turn[]> {
  const stream = isCompressed(path)
    ? splitLines(decompressed(readChunks(path), LIMITS.decompressed))
    : readLines(path, 0);
  // The end of one batch must not close the stream.
  const lines = { [Symbol.iterator]: () => ({ next: () => stream.next() }) };
  try {
    for (let place = { offset: 0, state: {}, done: false }; !place.done;) {
      const batch = readBatch(source, path, { ...place, lines }, NO_DEADLINE, batchBytes);
      place = { ...place, offset: batch.offset, done: batch.done };
      yield batch.turns;
    }
  } finally {
    stream.return(undefined);
  }
}

/** The turns up to the first thing said. */
export function openingTurns(source: Transcripts, path: string): Turn[] {
  if (source.form !== "lines") return readDocument(source, path) ?? [];
  const turns: Turn[] = [];
  for (const batch of turnBatches(source, path, 0)) {
    turns.push(...batch);
    if (batch.some((turn) => turn.type === "about" && turn.internal)) break;
    // A queued message comes before the record that says where the session runs.
    if (batch.some((turn) => isSpoken(turn) && !("via" in turn && turn.via === "queued"))) break;
  }
  return turns;
}
