/**
 * Synchronous file helpers: reads that tolerate missing files, stamps for caches, and atomic
 * writes.
 */
import { basename, dirname, join, normalize } from "pathe";
import { attempt } from "./errors.ts";
import { parseJson } from "./json.ts";
import { resolvePath } from "./paths.ts";
import { decode, encode } from "./text.ts";

/** The suffix of every temporary file, so that readers skip the file and `gc` finds it. */
export const TEMPORARY_SUFFIX = ".carryover-tmp";

function isMissing(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

/**
 * Runs `work`, and returns undefined if it fails because a path does not exist. Other errors are
 * thrown.
 */
export function unlessMissing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

export function exists(path: string): boolean {
  return statOf(path) !== undefined;
}

export function modifiedAt(info: Deno.FileInfo | undefined): number {
  return info?.mtime?.getTime() ?? 0;
}

/**
 * Returns a file's permission bits, or undefined if the file is missing or the system has no such
 * bits.
 */
export function modeOf(path: string): number | undefined {
  const mode = statOf(path)?.mode;
  return typeof mode === "number" ? mode & 0o7777 : undefined;
}

/**
 * Returns a file's stamp, "mtime:size:inode", which changes when the file does. A missing file
 * gives "".
 */
export function stampOf(info: Deno.FileInfo | undefined): string {
  return info ? `${modifiedAt(info)}:${info.size}:${info.ino ?? 0}` : "";
}

/**
 * The stamp of a file that changed too recently to be cached. Caches never accept it as a match.
 */
export const UNSETTLED = "unsettled";
/**
 * The maximum by which an mtime lags the clock, on a file system that stores fractions of a second.
 */
export const CLOCK_TICK_MS = 20;

/**
 * Returns a stamp for validating a cache. If the file changed within the last tick of the file
 * system's clock, a second change could get the same mtime, so the result is `UNSETTLED`.
 */
export function settledStamp(info: Deno.FileInfo | undefined): string {
  const modified = modifiedAt(info);
  const tickMs = modified % 1000 === 0 ? 2000 : CLOCK_TICK_MS;
  return Math.abs(Date.now() - modified) < tickMs ? UNSETTLED : stampOf(info);
}

export function readBytes(path: string): Uint8Array | undefined {
  return unlessMissing(() => Deno.readFileSync(path));
}

export function readText(path: string): string | undefined {
  return unlessMissing(() => decode(Deno.readFileSync(path)));
}

/**
 * Reads one of carryover's JSON state files, without validating it. Returns undefined if it is
 * missing or damaged.
 */
export function readState<T extends object>(path: string): T | undefined {
  const value = parseJson(attempt(() => readText(path)) ?? "");
  return typeof value === "object" && value !== null ? value as T : undefined;
}

/** Reads up to `length` bytes from `offset`. */
export function readAt(file: Deno.FsFile, offset: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  file.seekSync(offset, Deno.SeekMode.Start);
  let filled = 0;
  while (filled < length) {
    const read = file.readSync(bytes.subarray(filled));
    if (!read) break;
    filled += read;
  }
  return bytes.subarray(0, filled);
}

export function withFile<T>(
  path: string,
  options: Deno.OpenOptions,
  work: (file: Deno.FsFile) => T,
): T {
  const file = options.create
    ? withParentFolders(path, () => Deno.openSync(path, { mode: 0o600, ...options }))
    : Deno.openSync(path, options);
  try {
    return work(file);
  } finally {
    file.close();
  }
}

export function readSlice(path: string, offset: number, length: number): string {
  return withFile(path, { read: true }, (file) => decode(readAt(file, offset, length)));
}

export function listFolder(path: string): Deno.DirEntry[] {
  return unlessMissing(() => [...Deno.readDirSync(path)]) ?? [];
}

/** Lists the names in a folder that end in `suffix`, except for hidden and temporary files. */
export function listNames(path: string, suffix = ""): string[] {
  return listFolder(path).map(({ name }) => name).filter((name) =>
    name.endsWith(suffix) && name[0] !== "." && !name.endsWith(TEMPORARY_SUFFIX)
  );
}

/** Yields every regular file below a folder. Symlinks are not followed, and `.git` is skipped. */
export function* walkFiles(folder: string, depth = 12): Generator<string> {
  for (const entry of attempt(() => listFolder(folder)) ?? []) {
    const path = `${folder}/${entry.name}`;
    if (entry.isFile) yield path;
    else if (entry.isDirectory && depth > 0 && entry.name !== ".git") {
      yield* walkFiles(path, depth - 1);
    }
  }
}

/** Resolves every symlink in a path, even if the last segments do not exist yet. */
export function realPath(path: string, maxLinks = 40): string {
  const real = attempt(() => Deno.realPathSync(path));
  if (real) return normalize(real);
  const parent = dirname(path);
  if (parent === path || parent === ".") return path;
  const folder = realPath(parent, maxLinks);
  const link = maxLinks > 0 ? attempt(() => Deno.readLinkSync(path)) : undefined;
  return link ? realPath(resolvePath(folder, link), maxLinks - 1) : join(folder, basename(path));
}

/**
 * Runs `work`, which creates `path`. If the parent folders are missing, creates them with mode 0700
 * and retries.
 */
export function withParentFolders<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return work();
  }
}

/** Writes all the bytes. A single `writeSync` call may write only some of them. */
export function writeAll(sink: { writeSync(bytes: Uint8Array): number }, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length;) written += sink.writeSync(bytes.subarray(written));
}

/**
 * Runs `work`. On Windows, retries for up to 0.3 s, because a virus scanner briefly holds new files
 * open.
 */
export function retryWhileHeld(work: () => void, os: string = Deno.build.os): void {
  for (const delayMs of os === "windows" ? [10, 20, 40, 80, 150] : []) {
    try {
      return work();
    } catch (error) {
      // Windows error 32 is a sharing violation, for which Deno has no error class.
      const isHeld = error instanceof Deno.errors.PermissionDenied ||
        /os error 32\b/.test(`${error}`);
      if (!isHeld) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs);
    }
  }
  work();
}

export function renameFile(from: string, to: string): void {
  retryWhileHeld(() => Deno.renameSync(from, to));
}

export interface WriteOptions {
  /** Exact permission bits, such as those of the file that is replaced. */
  mode?: number;
  /** The permission bits if `mode` is not given. The umask applies to them. The default is 0600. */
  newMode?: number;
  /** Flushes the content to disk before the rename. For data that cannot be rebuilt. */
  durable?: boolean;
  /** Set when the caller holds a lock against other writers. A durable write requires a lock. */
  locked?: boolean;
  /**
   * Runs just before the temporary file is renamed to the target. It may throw to cancel the write.
   */
  beforeRename?: (temporary: string) => void;
}

/**
 * Replaces a file atomically: a reader sees either the old or the new content, even after a crash.
 */
export function writeAtomic(
  path: string,
  content: string | Uint8Array,
  { mode, newMode = 0o600, durable, locked = durable, beforeRename }: WriteOptions = {},
): void {
  // Under a lock the temporary name can be fixed, so the next write removes a killed writer's
  // leftover.
  const pidSuffix = locked ? "" : `.${Deno.pid}`;
  const temporary = path + pidSuffix + TEMPORARY_SUFFIX;
  try {
    if (locked) removeFile(temporary);
    const openOptions = { write: true, create: true, truncate: true };
    withFile(temporary, { ...openOptions, mode: mode === undefined ? newMode : 0o600 }, (file) => {
      writeAll(file, typeof content === "string" ? encode(content) : content);
      if (durable) file.syncSync();
    });
    if (mode !== undefined && Deno.build.os !== "windows") Deno.chmodSync(temporary, mode);
    beforeRename?.(temporary);
    renameFile(temporary, path);
    // A rename does nothing if `beforeRename` has hard-linked the two names, so the temporary name
    // remains.
    if (beforeRename) removeFile(temporary);
  } catch (error) {
    attempt(() => Deno.removeSync(temporary));
    throw error;
  }
}

export function writeState(path: string, value: object): void {
  writeAtomic(path, JSON.stringify(value));
}

const STATE_BLOCK_BYTES = 1024;

/**
 * Writes JSON state that hooks change often and can afford to lose. Replacing a file makes some
 * file systems flush it first, so this overwrites the file in place. Padding with spaces keeps the
 * size constant, and the file is replaced only when the padded size changes.
 */
export function overwriteState(path: string, value: object): void {
  const bytes = encode(JSON.stringify(value));
  const size = statOf(path)?.size;
  const padded = new Uint8Array(Math.ceil(bytes.length / STATE_BLOCK_BYTES) * STATE_BLOCK_BYTES)
    .fill(0x20);
  padded.set(bytes);
  if (size !== padded.length) writeAtomic(path, padded);
  else withFile(path, { write: true }, (file) => writeAll(file, padded));
}

/** Removes a file or an empty folder, if it is there. */
export function removeFile(path: string): void {
  unlessMissing(() => Deno.removeSync(path));
}

export function removeTree(path: string): void {
  unlessMissing(() => Deno.removeSync(path, { recursive: true }));
}
