import { basename, dirname, join, normalize } from "pathe";
import { attempt } from "./errors.ts";
import { parseJson } from "./json.ts";
import { resolvePath } from "./paths.ts";
import { decode, encode } from "./text.ts";

/** Ends the name of every half-written file, so that readers skip it and `gc` finds it. */
export const TEMPORARY = ".carryover-tmp";

function isMissing(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

/** Runs `work`; a path that is not there gives undefined and every other fault is thrown. */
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

/** A file's permission bits, or undefined where there is no file or the system has none. */
export function modeOf(path: string): number | undefined {
  const mode = statOf(path)?.mode;
  return typeof mode === "number" ? mode & 0o7777 : undefined;
}

/** Changes whenever the file does. Empty for a missing file. */
export function stampOf(info: Deno.FileInfo | undefined): string {
  return info ? `${modifiedAt(info)}:${info.size}:${info.ino ?? 0}` : "";
}

export const UNSETTLED = "unsettled";
/** The most milliseconds by which a file system that keeps fractions of a second lags the clock. */
export const CLOCK_TICK = 20;

/**
 * A stamp fit for a cache. One taken within the file system's clock tick of the last change could
 * miss a second change, so it is made to match nothing.
 */
export function settledStamp(info: Deno.FileInfo | undefined): string {
  const modified = modifiedAt(info);
  const tick = modified % 1000 === 0 ? 2000 : CLOCK_TICK;
  return Math.abs(Date.now() - modified) < tick ? UNSETTLED : stampOf(info);
}

export function readBytes(path: string): Uint8Array | undefined {
  return unlessMissing(() => Deno.readFileSync(path));
}

export function readText(path: string): string | undefined {
  return unlessMissing(() => decode(Deno.readFileSync(path)));
}

/** A file of our own state. A missing or damaged one gives undefined. */
export function readState<T extends object>(path: string): T | undefined {
  const value = parseJson(attempt(() => readText(path)) ?? "");
  return typeof value === "object" && value !== null ? value as T : undefined;
}

/** Up to `length` bytes from `offset`. */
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
    ? inFolder(path, () => Deno.openSync(path, { mode: 0o600, ...options }))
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

/** The names in a folder that end in `suffix`, without hidden and half-written files. */
export function listNames(path: string, suffix = ""): string[] {
  return listFolder(path).map(({ name }) => name).filter((name) =>
    name.endsWith(suffix) && name[0] !== "." && !name.endsWith(TEMPORARY)
  );
}

/** Every regular file below a folder. Links are not followed, and `.git` is not entered. */
export function* walkFiles(folder: string, depth = 12): Generator<string> {
  for (const entry of attempt(() => listFolder(folder)) ?? []) {
    const path = `${folder}/${entry.name}`;
    if (entry.isFile) yield path;
    else if (entry.isDirectory && depth > 0 && entry.name !== ".git") {
      yield* walkFiles(path, depth - 1);
    }
  }
}

/** The path with every link resolved, also where its last parts do not exist yet. */
export function realPath(path: string, hops = 40): string {
  const real = attempt(() => Deno.realPathSync(path));
  if (real) return normalize(real);
  const parent = dirname(path);
  if (parent === path || parent === ".") return path;
  const folder = realPath(parent, hops);
  const link = hops > 0 ? attempt(() => Deno.readLinkSync(path)) : undefined;
  return link ? realPath(resolvePath(folder, link), hops - 1) : join(folder, basename(path));
}

/** Runs work that creates `path`, making its private parent folders if that is what it lacks. */
export function inFolder<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return work();
  }
}

/** `writeSync` may take only part of what it is given. */
export function writeAll(sink: { writeSync(bytes: Uint8Array): number }, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) done += sink.writeSync(bytes.subarray(done));
}

/** On Windows a virus scanner holds a new file for a moment, so `work` gets up to 0.3 s. */
export function retryWhileHeld(work: () => void, os: string = Deno.build.os): void {
  for (const pause of os === "windows" ? [10, 20, 40, 80, 150] : []) {
    try {
      return work();
    } catch (error) {
      // 32 is a sharing violation, which has no class of its own.
      const isHeld = error instanceof Deno.errors.PermissionDenied ||
        /os error 32\b/.test(`${error}`);
      if (!isHeld) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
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
  /** Without `mode`: the bits to ask for, which the umask narrows. Private by default. */
  newMode?: number;
  /** For what cannot be rebuilt: flushed to disk before it appears. */
  durable?: boolean;
  /** Set when a lock keeps other writers out, as it must for a durable write. */
  locked?: boolean;
  /** Runs just before the new file takes the old one's place, and may throw to prevent that. */
  beforeRename?: (temporary: string) => void;
}

/** Replaces a file in one step: a reader, or a crash, sees the old content or the new. */
export function writeAtomic(
  path: string,
  content: string | Uint8Array,
  { mode, newMode = 0o600, durable, locked = durable, beforeRename }: WriteOptions = {},
): void {
  // Under a lock the name can be fixed, so the next write clears what a killed one left.
  const unique = locked ? "" : `.${Deno.pid}`;
  const temporary = path + unique + TEMPORARY;
  try {
    if (locked) removeFile(temporary);
    const opening = { write: true, create: true, truncate: true };
    withFile(temporary, { ...opening, mode: mode === undefined ? newMode : 0o600 }, (file) => {
      writeAll(file, typeof content === "string" ? encode(content) : content);
      if (durable) file.syncSync();
    });
    if (mode !== undefined && Deno.build.os !== "windows") Deno.chmodSync(temporary, mode);
    beforeRename?.(temporary);
    renameFile(temporary, path);
    // Renaming does nothing if `beforeRename` has linked the two names.
    if (beforeRename) removeFile(temporary);
  } catch (error) {
    attempt(() => Deno.removeSync(temporary));
    throw error;
  }
}

export function writeState(path: string, value: object): void {
  writeAtomic(path, JSON.stringify(value));
}

const STATE_BLOCK = 1024;

/**
 * Writes state that hooks change all the time and can do without. Replacing a file makes some file
 * systems flush it first, so this writes over the old bytes in one call, padded with blanks.
 */
export function overwriteState(path: string, value: object): void {
  const bytes = encode(JSON.stringify(value));
  const size = statOf(path)?.size;
  const padded = new Uint8Array(Math.ceil(bytes.length / STATE_BLOCK) * STATE_BLOCK).fill(0x20);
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
