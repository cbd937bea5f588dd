/**
 * A JSON cache of a value that is derived from files. The cache is current while the code that
 * wrote it (`CODE_ID`) and the stamp of its source files (mtime, size and inode) are unchanged.
 *
 * ```ts
 * const cache = derivedCache<Fields>(cachePath);
 * const stamp = stampOfFiles([configPath]);
 * const fields = cache.current(stamp) ?? cache.write(parse(configPath), stamp);
 * ```
 *
 * Take the stamp before reading the sources, so that a change in between invalidates the cache.
 */
import { attempt } from "../../system/errors.ts";
import {
  overwriteState,
  readState,
  removeFile,
  settledStamp,
  statOf,
  UNSETTLED,
  writeState,
} from "../../system/files.ts";
import { CODE_ID } from "./code_id.ts";

interface CacheFile<Value> {
  code: string;
  sourceStamp: string;
  value: Value;
}

export interface DerivedCache<Value> {
  /** Returns the value if it was derived from sources with this stamp. */
  current(stamp: string): Value | undefined;
  /**
   * Returns the value even if outdated, for a caller that validates each part against its own
   * source.
   */
  previous(): Value | undefined;
  /** Stores the value and returns it. If the write fails, the outdated file is removed. */
  write(value: Value, stamp?: string): Value;
}

/**
 * Returns one stamp for several files. It matches no cache if a file changed within the last clock
 * tick.
 */
export function stampOfFiles(paths: string[]): string {
  return paths.map((path) => settledStamp(statOf(path))).join();
}

/**
 * Opens a cache, whose file is read at most once. Use `inPlace` if hooks rewrite it often: see
 * `overwriteState`.
 */
export function derivedCache<Value>(path: string, { inPlace = false } = {}): DerivedCache<Value> {
  let file: Partial<CacheFile<Value>> | undefined;
  const load = (): Partial<CacheFile<Value>> => {
    file ??= readState<CacheFile<Value>>(path) ?? {};
    return file.code === CODE_ID ? file : {};
  };
  return {
    current: (stamp) =>
      load().sourceStamp === stamp && !stamp.includes(UNSETTLED) ? load().value : undefined,
    previous: () => load().value,
    write(value, sourceStamp = ""): Value {
      file = { code: CODE_ID, sourceStamp, value };
      try {
        (inPlace ? overwriteState : writeState)(path, file);
      } catch {
        attempt(() => removeFile(path));
      }
      return value;
    },
  };
}
