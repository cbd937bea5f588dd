/**
 * Caches each session's digest. Capture keeps the cache close to up to date, so that a brief has
 * little or nothing to fold.
 */
import { type DerivedCache, derivedCache } from "../../home/cache/derived.ts";
import { type Fold, type FoldPosition, openFold } from "../../home/cache/folded.ts";
import { watchForErasure } from "../../home/cache/erasure.ts";
import type { Context } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { isPast } from "../../system/deadline.ts";
import type { Environment } from "../../system/environment.ts";
import { readSlice } from "../../system/files.ts";
import {
  checkedEntry,
  type Entry,
  inOrder,
  parseEntries,
  parseEntry,
  readTail,
  sessionPath,
} from "../../vault/sessions/session.ts";
import { withoutUndone } from "../../vault/sessions/undone.ts";
import { type Digest, emptyDigest } from "./digest.ts";

/** How much of a session's end is folded when a hook has no time to fold the whole session. */
const TAIL_BYTES = 256 * 1024;

interface CachedDigest {
  position: FoldPosition;
  digest: Digest;
}

function digestCache(env: Environment, project: string, name: string): DerivedCache<CachedDigest> {
  return derivedCache(statePath(env, "digest", project, name), { inPlace: true });
}

/** Returns how much of a session's file, which has `size` bytes, the next `digestOf` must fold. */
export function undigestedBytes(
  env: Environment,
  project: string,
  name: string,
  size: number,
): number {
  const offset = digestCache(env, project, name).previous()?.position.offset ?? 0;
  return offset > size ? size : size - offset;
}

/** A late entry or an undo changes earlier history, so the whole session is folded again. */
export const revisesPast = ({ late, type }: Entry): boolean => !!late || type === "undo";

async function foldAll(digest: Digest, entries: Entry[]): Promise<Digest> {
  // Loaded on demand, because a brief usually finds every digest up to date.
  const { foldEntry } = await import("./fold.ts");
  const shell = entries.some((entry) => entry.type === "tool" && entry.command)
    ? await import("../../text/commands/shell.ts")
    : undefined;
  for (const entry of entries) foldEntry(digest, entry, shell?.readCommandLine);
  return digest;
}

/**
 * Caches the digest of a session whose file was just created with `entries`, without reading the
 * file. Returns whether it did. The caller holds the session's lock.
 */
export async function digestNewSession(
  { env }: Context,
  project: string,
  name: string,
  entries: Entry[],
): Promise<boolean> {
  if (entries.some(revisesPast)) return false;
  const fold = openFold(sessionPath(env, project, name), undefined);
  fold.skipToEnd();
  const digest = await foldAll(emptyDigest(), entries.map(checkedEntry).filter((entry) => !!entry));
  digestCache(env, project, name).write({ position: fold.position(), digest });
  return true;
}

const BATCH_ENTRIES = 1000;

/**
 * Reads the next entries that are not folded yet. Fewer than `maxEntries` means that the file has
 * ended.
 */
function nextEntries(fold: Fold, maxEntries: number): Entry[] {
  const entries: Entry[] = [];
  for (const { text } of fold.lines()) {
    if (entries.length >= maxEntries) break;
    const entry = parseEntry(text);
    if (entry) entries.push(entry);
  }
  return entries;
}

/** Returns a session's up-to-date digest, or undefined if the session does not exist. */
export async function digestOf(
  { env, deadline }: Context,
  project: string,
  name: string,
): Promise<Digest | undefined> {
  if (!/^[\w-]+$/.test(name)) return undefined;
  const path = sessionPath(env, project, name);
  const watch = watchForErasure(env);
  const cache = digestCache(env, project, name);
  const cached = cache.previous();
  const fold = openFold(path, cached?.position);
  if (fold.size === undefined) return undefined;
  let digest = cached && fold.isResumed ? cached.digest : emptyDigest();
  if (fold.isCurrent) return digest;
  let isComplete = false;
  do {
    const entries = nextEntries(fold, BATCH_ENTRIES);
    const startsOver = entries.some(revisesPast);
    if (startsOver) {
      nextEntries(fold, Infinity);
      const all = inOrder(parseEntries(readSlice(path, 0, fold.position().offset)));
      digest = await foldAll(emptyDigest(), withoutUndone(all));
    } else await foldAll(digest, entries);
    isComplete = startsOver || entries.length < BATCH_ENTRIES;
  } while (!isComplete && !isPast(deadline));
  const { position } = cache.write({ position: fold.position(), digest });
  watch.discardIfErased(statePath(env, "digest", project, name));
  if (isComplete) return digest;
  // Time ran out. The next call resumes from the saved position. For this call, skip ahead and fold
  // only the session's end.
  const unreadBytes = fold.size - position.offset + 1;
  return await foldAll(digest, readTail(path, Math.min(TAIL_BYTES, unreadBytes)).entries);
}
