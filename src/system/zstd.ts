/** Decompresses Zstandard data in bounded memory. */
import { Decompress } from "fzstd";
import { describeError, Failure } from "./errors.ts";

/** 10 KB of input can expand to 300 MB, so input is fed in steps that expand to at most 32 MB. */
const INPUT_STEP_BYTES = 1024;
/**
 * The largest window (history buffer) that a frame may request. The highest usual level requests 8
 * MB.
 */
const MAX_WINDOW_BYTES = 64 * 1024 * 1024;

/** Yields the decompressed bytes in pieces. Throws once they exceed `limit` bytes. */
export function* decompressChunks(
  chunks: Iterable<Uint8Array>,
  limit: number,
): Generator<Uint8Array> {
  const ready: Uint8Array[] = [];
  let size = 0;
  const stream = new Decompress((bytes) => {
    size += bytes.length;
    // The library does not limit the window, so its size is read from the library's private state.
    const window = (stream as unknown as { s?: { e?: number } }).s?.e ?? 0;
    if (size > limit || window > MAX_WINDOW_BYTES) {
      const exceededLimit = size > limit
        ? `${limit} bytes`
        : `${MAX_WINDOW_BYTES} bytes for its window`;
      throw new Failure("REFUSED", `Decompressed, it is over the limit of ${exceededLimit}`);
    }
    ready.push(bytes);
  });
  const push = (bytes: Uint8Array, isLast: boolean): Uint8Array[] => {
    try {
      stream.push(bytes, isLast);
    } catch (error) {
      if (error instanceof Failure) throw error;
      throw new Failure("FAILED", `It cannot be decompressed: ${describeError(error)}`);
    }
    return ready.splice(0);
  };
  // `push` needs to know whether a piece is the last, so each piece is held until the next is read.
  let heldPiece: Uint8Array = new Uint8Array();
  for (const chunk of chunks) {
    for (let from = 0; from < chunk.length; from += INPUT_STEP_BYTES) {
      if (heldPiece.length > 0) yield* push(heldPiece, false);
      heldPiece = chunk.subarray(from, from + INPUT_STEP_BYTES);
    }
  }
  yield* push(heldPiece, true);
}
