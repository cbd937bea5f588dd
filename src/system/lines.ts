/** Reads files line by line in bounded memory, and appends lines to files. */
import { attempt } from "./errors.ts";
import { readAt, readSlice, withFile, writeAll } from "./files.ts";
import { checksum } from "./hash.ts";
import { LIMITS } from "./limits.ts";
import { decode, encode, joinBytes } from "./text.ts";

const NEWLINE = 0x0a;
const CHUNK_BYTES = 256 * 1024;

/** One line of a file. `start` and `end` are byte offsets, and `end` is after the newline. */
export interface Line {
  /** Undefined for a piece of a line that is over the limit. */
  text: string | undefined;
  start: number;
  end: number;
  /** Whether the line ends with a newline. If not, a writer may still be adding to it. */
  closed: boolean;
}

/** Yields a file's bytes in chunks, from `offset` up to the size that the file had when opened. */
export function* readChunks(path: string, offset = 0): Generator<Uint8Array> {
  const file = Deno.openSync(path);
  try {
    const { size } = file.statSync();
    while (offset < size) {
      const chunk = readAt(file, offset, Math.min(CHUNK_BYTES, size - offset));
      if (chunk.length === 0) break;
      offset += chunk.length;
      yield chunk;
    }
  } finally {
    file.close();
  }
}

/**
 * Splits chunks, which start at byte `offset` of a file, into lines. A line that is too long is
 * yielded as pieces without text, so a caller can stop inside the line and later resume there with
 * `skipping`.
 */
export function* splitLines(
  chunks: Iterable<Uint8Array>,
  offset = 0,
  skipping = false,
): Generator<Line> {
  let start = offset;
  let pending: Uint8Array[] = [];
  for (const chunk of chunks) {
    let from = 0;
    for (let to = chunk.indexOf(NEWLINE); to >= 0; to = chunk.indexOf(NEWLINE, from)) {
      const text = skipping ? undefined : decode(joinBytes([...pending, chunk.subarray(from, to)]));
      from = to + 1;
      yield { text, start, end: offset + from, closed: true };
      start = offset + from;
      pending = [];
      skipping = false;
    }
    offset += chunk.length;
    pending.push(chunk.subarray(from));
    if (skipping || offset - start > LIMITS.transcriptLine) {
      yield { text: undefined, start, end: offset, closed: false };
      start = offset;
      pending = [];
      skipping = true;
    }
  }
  if (start < offset) yield { text: decode(joinBytes(pending)), start, end: offset, closed: false };
}

export function readLines(path: string, offset: number): Generator<Line> {
  return splitLines(readChunks(path, offset), offset);
}

/** Returns a checksum of the bytes just before `offset`, to detect that the file was replaced. */
export function checksumBefore(path: string, offset: number): string {
  const length = Math.min(offset, 256);
  return checksum(attempt(() => readSlice(path, offset - length, length)) ?? "");
}

/** Appends without a lock to a file that other processes also append to. Returns the new size. */
export function appendText(path: string, text: string): number {
  return withFile(path, { append: true, create: true }, (file) => {
    writeAll(file, encode(text));
    return file.statSync().size;
  });
}

/** Returns a file's size without any unfinished last line, such as a killed writer leaves. */
function sizeOfCompleteLines(file: Deno.FsFile, size: number): number {
  for (let end = size, step = 1; end > 0; end -= step, step = CHUNK_BYTES) {
    const start = Math.max(0, end - step);
    const last = readAt(file, start, end - start).lastIndexOf(NEWLINE);
    if (last >= 0) return start + last + 1;
  }
  return 0;
}

/**
 * Appends all the lines or none, and returns the new size. The caller must hold the file's lock.
 */
export function appendLines(path: string, lines: string[], durable = false): number {
  return withFile(path, { read: true, write: true, create: true }, (file) => {
    const { size } = file.statSync();
    const completeSize = sizeOfCompleteLines(file, size);
    if (completeSize < size) file.truncateSync(completeSize);
    const bytes = encode(lines.map((line) => `${line}\n`).join(""));
    try {
      file.seekSync(completeSize, Deno.SeekMode.Start);
      writeAll(file, bytes);
      if (durable) file.syncSync();
    } catch (error) {
      attempt(() => file.truncateSync(completeSize));
      throw error;
    }
    return completeSize + bytes.length;
  });
}
