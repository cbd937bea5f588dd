/** Writes to stdout and stderr, and reads stdin within size limits. */
import { type Deadline, raceDeadline } from "./deadline.ts";
import { Failure } from "./errors.ts";
import { writeAll } from "./files.ts";
import { bracketCounter, type Fields, isFields, parseJson } from "./json.ts";
import { LIMITS } from "./limits.ts";
import { decode, encode, encodingOf, joinBytes } from "./text.ts";

function write(stream: typeof Deno.stdout, text: string): void {
  try {
    writeAll(stream, encode(text));
  } catch (error) {
    // `carryover list | head` closes the pipe on purpose.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}

export function writeOut(text: string): void {
  write(Deno.stdout, text);
}

export function writeError(text: string): void {
  write(Deno.stderr, text);
}

/**
 * Reads stdin until it closes, or until `findEnd` returns an end offset in a chunk instead of -1.
 */
async function readInput(
  limit: number,
  findEnd: (chunk: Uint8Array) => number,
): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  const buffer = new Uint8Array(64 * 1024);
  for (let size = 0;;) {
    const read = await Deno.stdin.read(buffer);
    if (read === null) return joinBytes(chunks);
    if ((size += read) > limit) {
      throw new Failure("REFUSED", `Standard input is over the limit of ${limit} bytes`);
    }
    const end = findEnd(buffer.subarray(0, read));
    chunks.push(buffer.slice(0, end < 0 ? read : end));
    if (end >= 0) return joinBytes(chunks);
  }
}

/** Like `decode`, but throws on invalid bytes. `source` names the input in the error. */
export function decodeStrictly(bytes: Uint8Array, source: string): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw new Failure("REFUSED", `${source} is not UTF-8: save it in that encoding`);
  }
}

export async function readTextInput(limit: number): Promise<string> {
  return decodeStrictly(await readInput(limit, () => -1), "Standard input");
}

/**
 * Reads one JSON object from stdin, and returns as soon as it is complete: some hosts never close
 * the pipe.
 */
export async function readJsonInput(deadline: Deadline): Promise<Fields> {
  const bytes = await raceDeadline(readInput(LIMITS.stdin, bracketCounter()), deadline);
  if (!bytes) throw new Failure("FAILED", "No whole payload arrived on standard input in time");
  // Some Windows pipelines add a second byte-order mark, which `trim` counts as white space.
  const value = parseJson(decode(bytes).trim());
  if (isFields(value)) return value;
  const problem = bytes.length === 0 ? "is empty" : "is not a JSON object";
  throw new Failure("FAILED", `The payload on standard input ${problem}`);
}

/** Yields the lines of stdin. A line of more than `limit` bytes is yielded as undefined. */
export async function* inputLines(limit: number): AsyncGenerator<string | undefined> {
  const buffer = new Uint8Array(64 * 1024);
  let pieces: Uint8Array[] = [];
  let size = 0;
  for (let read; (read = await Deno.stdin.read(buffer).catch(() => null)) !== null;) {
    for (let from = 0; from < read;) {
      const newline = buffer.subarray(0, read).indexOf(0x0a, from);
      const to = newline < 0 ? read : newline;
      if ((size += to - from) <= limit) pieces.push(buffer.slice(from, to));
      from = to + 1;
      if (newline < 0) break;
      yield size > limit ? undefined : decode(joinBytes(pieces));
      [pieces, size] = [[], 0];
    }
  }
  if (size > 0 && size <= limit) yield decode(joinBytes(pieces));
}
