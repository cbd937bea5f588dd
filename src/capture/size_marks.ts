/**
 * Estimates when the lines of a transcript without timestamps were written, so that the capture
 * settings of that time can be applied. After each change to the settings, a size mark records the
 * transcript's size. Lines before that offset are older than the mark, and lines after it are
 * newer.
 */
import type { Span } from "../home/capture_history.ts";
import { sessionName } from "../home/layout.ts";
import { listState, statePath } from "../home/state.ts";
import { bornAt } from "../projects/places.ts";
import type { Environment } from "../system/environment.ts";
import { modifiedAt, readState, statOf, writeState } from "../system/files.ts";
import { fingerprintOf } from "./cursor.ts";
import { listQueued } from "./queue.ts";

/** A transcript's size, mtime (`modified`) and fingerprint at the time `at`. */
interface SizeMark {
  at: number;
  size: number;
  modified: number;
  fingerprint: string;
}

interface SizeMarks {
  path: string;
  marks: SizeMark[];
}

const MOST_MARKS = 50;

function readMarks(env: Environment, name: string, path: string): SizeMark[] {
  const kept = readState<SizeMarks>(statePath(env, "sizeMarks", name));
  return kept?.path === path && Array.isArray(kept.marks) ? kept.marks : [];
}

/**
 * Records the transcript's size, unless a mark newer than `changedAt` exists. Pass Infinity to
 * force a mark.
 */
export function markSize(env: Environment, name: string, path: string, changed: number): void {
  const marks = readMarks(env, name, path);
  if ((marks.at(-1)?.at ?? 0) > changed) return;
  const at = env.now();
  const info = statOf(path);
  // Reading a pipe or a device could hang.
  if (info && !info.isFile) return;
  const size = info?.size ?? 0;
  const mark = { at, size, modified: modifiedAt(info), fingerprint: fingerprintOf(path, size) };
  writeState(statePath(env, "sizeMarks", name), {
    path,
    marks: [...marks, mark].slice(-MOST_MARKS),
  });
}

/** Records the size of every transcript that may still be growing. */
export function markAllSizes(env: Environment): void {
  const paths = new Map<string, string | undefined>();
  for (const { path, parts: [name = ""] } of listState(env, "sizeMarks")) {
    paths.set(name, readState<SizeMarks>(path)?.path);
  }
  for (const { host, session, transcript } of listQueued(env)) {
    if (transcript) paths.set(sessionName(host, session), transcript);
  }
  for (const [name, path] of paths) if (path) markSize(env, name, path, Infinity);
}

/**
 * Returns the range from a file's birth time to its mtime. A copied file may be born after its
 * mtime, and the range then starts at 0.
 */
export function lifeOf(path: string): Span {
  const [born = 0, until] = [bornAt(path), modifiedAt(statOf(path))];
  return { from: born <= until ? born : 0, until };
}

/**
 * Returns a function from a line's end offset to the time range in which the line can have been
 * written.
 */
export function lineTimes(env: Environment, name: string, path: string): (end: number) => Span {
  const life = lifeOf(path);
  const all = readMarks(env, name, path);
  // A host that replaces the file gives it a new birth time.
  const born = Math.min(life.from, ...all.map(({ modified, at }) => modified || at));
  const marks = all.filter(({ size, fingerprint }) => fingerprint === fingerprintOf(path, size));
  return (end) => ({
    from: marks.findLast(({ size }) => size < end)?.at ?? born,
    until: marks.find(({ size }) => size >= end)?.modified ?? life.until,
  });
}
