/**
 * Deletes expired state files. `gc` deletes them all at once, and hooks delete them in small steps.
 */
import { deadlineIn, isPast } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import {
  exists,
  listFolder,
  modifiedAt,
  readState,
  removeFile,
  statOf,
  TEMPORARY_SUFFIX,
  writeAtomic,
  writeState,
} from "../system/files.ts";
import { withTemporaryLock } from "../system/lock.ts";
import { HOUR } from "../system/time.ts";
import type { Context } from "./context.ts";
import { STATE_FILES, STATE_NAMES, stateFolder, statePath, statePattern } from "./state.ts";

/** A step checks this many files even after its deadline, so that a pass eventually finishes. */
const MIN_FILES_PER_STEP = 20;
const MAX_FILES_PER_STEP = 1000;

/**
 * Returns a test for files that can be deleted: expired state, and temporary files left by killed
 * writers.
 */
export function createStaleTest(env: Environment): (path: string) => boolean {
  const folder = `${stateFolder(env)}/`;
  const patterns = STATE_NAMES.map((name) => ({ name, pattern: statePattern(name) }));
  return (path) => {
    const isOlderThan = (ageMs: number): boolean => env.now() - modifiedAt(statOf(path)) > ageMs;
    if (path.endsWith(TEMPORARY_SUFFIX)) return isOlderThan(HOUR);
    const relativePath = path.startsWith(folder) ? path.slice(folder.length) : "";
    const name = patterns.find(({ pattern }) => pattern.test(relativePath))?.name;
    if (name === "transcriptCursor" || name === "sizeMarks") {
      const isTranscriptGone = !exists(readState<{ path: string }>(path)?.path ?? "");
      // A size mark may be for a transcript that the host has not written yet.
      return isTranscriptGone && (name === "transcriptCursor" || isOlderThan(HOUR));
    }
    const lifetime = name && STATE_FILES[name].lifetime;
    return !!lifetime && isOlderThan(lifetime);
  };
}

const LOCK_TIMEOUT_MS = 20;

/**
 * Deletes a stale file. A lock file is deleted by acquiring and releasing it, so a lock in use
 * stays.
 */
export async function removeStale(path: string): Promise<void> {
  if (!/\/locks\/[^/]+$/.test(path)) removeFile(path);
  else await withTemporaryLock(path, deadlineIn(LOCK_TIMEOUT_MS), () => {}).catch(() => {});
}

/**
 * Yields the files below a folder in sorted order, starting after `last`. Paths are lists of
 * segments.
 */
function* filesAfter(folder: string, last: string[]): Generator<string[]> {
  const [from = "", ...deeper] = last;
  const entries = (attempt(() => listFolder(folder)) ?? []).filter(({ name }) => name >= from);
  for (const { name, isFile, isDirectory } of entries.sort((a, b) => a.name < b.name ? -1 : 1)) {
    if (isFile && name !== from) yield [name];
    if (!isDirectory) continue;
    for (const rest of filesAfter(`${folder}/${name}`, name === from ? deeper : [])) {
      yield [name, ...rest];
    }
  }
}

/** Runs one step of a pass through the state folder, and saves the position for the next step. */
export async function runPruningStep({ env, deadline }: Context): Promise<void> {
  const [folder, progressFile] = [stateFolder(env), statePath(env, "pruningProgress")];
  if (!exists(folder)) return;
  const isStale = createStaleTest(env);
  const last = readState<string[]>(progressFile);
  let checkedCount = 0;
  for (const names of filesAfter(folder, Array.isArray(last) ? last : [])) {
    const path = [folder, ...names].join("/");
    if (isStale(path)) await removeStale(path).catch(() => {});
    if (
      ++checkedCount >= MAX_FILES_PER_STEP ||
      (checkedCount >= MIN_FILES_PER_STEP && isPast(deadline))
    ) {
      return writeState(progressFile, names);
    }
  }
  writeAtomic(progressFile, "");
}
