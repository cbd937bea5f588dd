/**
 * An incremental fold (reduce) over an append-only file of lines, which reads each line only once.
 * The caller stores its accumulated state together with the fold's position, in a `derivedCache` or
 * in an index.
 *
 * ```ts
 * const fold = openFold(path, saved?.position);
 * let count = fold.isResumed ? saved.count : 0;
 * for (const _line of fold.lines()) count++;
 * save({ count, position: fold.position() });
 * ```
 *
 * The fold starts again if the file was replaced: it has another inode, it changed without growing,
 * or the last bytes that were read are different.
 */
import { stampOf, statOf } from "../../system/files.ts";
import { checksumBefore, readLines } from "../../system/lines.ts";

export interface FoldPosition {
  /** How many bytes of the file have been processed. */
  offset: number;
  /** The file's inode, and a checksum of the bytes just before `offset`. */
  fingerprint: string;
  /**
   * The file's stamp, or "" if lines were left unread. It is trusted even within a clock tick of
   * the last change, because an append changes the size and a rewrite changes the inode.
   */
  stamp: string;
}

export interface Fold {
  /** The file's size when the fold was opened, or undefined if there is no file. */
  size: number | undefined;
  /** Set when the file is unchanged since the saved position, so that there is nothing to fold. */
  isCurrent: boolean;
  /** Set when the saved state is still valid. If not, the caller starts from an empty state. */
  isResumed: boolean;
  /**
   * Yields the unprocessed complete lines. If the caller breaks at a line, that line counts as
   * unprocessed.
   */
  lines(): Generator<{ text: string; start: number }>;
  /** Counts the whole file as processed, for a caller that has just written all of its lines. */
  skipToEnd(): void;
  position(): FoldPosition;
}

export function openFold(path: string, saved: FoldPosition | undefined): Fold {
  const info = statOf(path);
  const [size, stamp] = [info?.size ?? 0, stampOf(info)];
  const fingerprintAt = (offset: number): string => `${info?.ino} ${checksumBefore(path, offset)}`;
  const isCurrent = !!info && saved?.stamp === stamp;
  const isResumed = isCurrent ||
    (!!saved && saved.offset < size && saved.fingerprint === fingerprintAt(saved.offset));
  let offset = saved && isResumed ? saved.offset : 0;
  let isAtEnd = isCurrent || !info;
  return {
    size: info?.size,
    isCurrent,
    isResumed,
    *lines() {
      for (const { text = "", start, end, closed } of isAtEnd ? [] : readLines(path, offset)) {
        // A line that was appended after the stamp was taken is left for the next fold.
        if (!closed || end > size) break;
        yield { text, start };
        offset = end;
      }
      isAtEnd = true;
    },
    skipToEnd() {
      [offset, isAtEnd] = [size, true];
    },
    position: () => ({ offset, fingerprint: fingerprintAt(offset), stamp: isAtEnd ? stamp : "" }),
  };
}
