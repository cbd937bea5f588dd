/**
 * Estimates when the lines of a transcript without timestamps were written, so that the capture
 * settings of that time can be applied. After each change to the settings, a size mark records the
 * transcript's size. Lines before that offset are older than the mark, and lines after it are
 * newer.
 */
import type { TimeRange } from "../home/capture_history.ts";
import { sessionName } from "../home/layout.ts";
import { listState, statePath } from "../home/state.ts";
import { birthTimeOf } from "../projects/checkout_note.ts";
import type { Environment } from "../system/environment.ts";
import { modifiedAt, readState, statOf, writeState } from "../system/files.ts";
import { transcriptFingerprint } from "./cursor.ts";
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

const MAX_MARKS = 50;

function readMarks(env: Environment, session: string, path: string): SizeMark[] {
  const saved = readState<SizeMarks>(statePath(env, "sizeMarks", session));
  return saved?.path === path && Array.isArray(saved.marks) ? saved.marks : [];
}

/**
 * Records the transcript's size, unless a mark newer than `changedAt` exists. Pass Infinity to
 * force a mark.
 */
export function recordTranscriptSize(
  env: Environment,
  session: string,
  path: string,
  changedAt: number,
): void {
  const marks = readMarks(env, session, path);
  if ((marks.at(-1)?.at ?? 0) > changedAt) return;
  const at = env.now();
  const info = statOf(path);
  // Reading a pipe or a device could hang.
  if (info && !info.isFile) return;
  const size = info?.size ?? 0;
  const mark = {
    at,
    size,
    modified: modifiedAt(info),
    fingerprint: transcriptFingerprint(path, size),
  };
  writeState(statePath(env, "sizeMarks", session), {
    path,
    marks: [...marks, mark].slice(-MAX_MARKS),
  });
}

/** Records the size of every transcript that may still be growing. */
export function recordAllTranscriptSizes(env: Environment): void {
  const paths = new Map<string, string | undefined>();
  for (const { path, parts: [session = ""] } of listState(env, "sizeMarks")) {
    paths.set(session, readState<SizeMarks>(path)?.path);
  }
  for (const { host, session, transcript } of listQueued(env)) {
    if (transcript) paths.set(sessionName(host, session), transcript);
  }
  for (const [session, path] of paths) if (path) recordTranscriptSize(env, session, path, Infinity);
}

/**
 * Returns the range from a file's birth time to its mtime. A copied file may be born after its
 * mtime, and the range then starts at 0.
 */
export function fileTimeRange(path: string): TimeRange {
  const [createdAt = 0, until] = [birthTimeOf(path), modifiedAt(statOf(path))];
  return { from: createdAt <= until ? createdAt : 0, until };
}

/**
 * Returns a function from a line's end offset to the time range in which the line can have been
 * written.
 */
export function lineTimeEstimator(
  env: Environment,
  session: string,
  path: string,
): (end: number) => TimeRange {
  const fileRange = fileTimeRange(path);
  const allMarks = readMarks(env, session, path);
  // A host that replaces the file gives it a new birth time.
  const createdAt = Math.min(fileRange.from, ...allMarks.map(({ modified, at }) => modified || at));
  const marks = allMarks.filter(({ size, fingerprint }) =>
    fingerprint === transcriptFingerprint(path, size)
  );
  return (end) => ({
    from: marks.findLast(({ size }) => size < end)?.at ?? createdAt,
    until: marks.find(({ size }) => size >= end)?.modified ?? fileRange.until,
  });
}
