/**
 * Finds the sessions that a forked session was copied from, so that the copied turns are not stored
 * twice.
 *
 * A fork's transcript starts with copies of its parent's turns, so both have the same first entry
 * id. A cache lists each session's first entry id in lines of "SESSION_NAME ENTRY_ID". That cache
 * is not JSON and needs no `CODE_ID`: hooks append to it without a lock, and it holds only ids that
 * are stored in the vault.
 */
import type { Context } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { isPast } from "../../system/deadline.ts";
import { attempt, Failure } from "../../system/errors.ts";
import { modifiedAt, readText, statOf } from "../../system/files.ts";
import { appendText } from "../../system/lines.ts";
import { sessionsCache, sessionsStamp } from "../../vault/sessions/folder_stamp.ts";
import {
  type Entry,
  readEntries,
  sessionNames,
  sessionPath,
} from "../../vault/sessions/session.ts";

/** The cache of first entry ids, loaded into memory. */
interface FirstEntryIndex {
  path: string;
  /** The cache file's size when this process last read or wrote the file. */
  size: number | undefined;
  /**
   * The names of the sessions that start with each entry id. Unrelated prompts of the same length
   * and time may share an id.
   */
  sessions: Map<string, string[]>;
}

const MAX_SESSIONS_PER_ID = 16;
/**
 * A hook reads this many sessions even after its deadline, so that a rebuild eventually finishes.
 */
const MIN_SESSIONS_READ = 20;

/**
 * Lets an import of many sessions read the cache file once. The key is the config object, which
 * lives as long as one command or hook.
 */
const indexByConfig = new WeakMap<Context["config"], FirstEntryIndex>();

/**
 * Returns the id of a stored session's first transcript entry, and of each entry that follows an
 * undo.
 */
function firstEntryIdsOf(path: string): string[] {
  const text = attempt(() => readText(path)) ?? "";
  // Each line starts with the entry's id. Ids from a transcript are 16 hex digits.
  const first = /^\{"id":"([0-9a-f]{16})"/m.exec(text)?.[1] ?? "";
  const afterUndo = text.matchAll(/"type":"undo".*\n\{"id":"([^"\s]+)"/g);
  return [first, ...[...afterUndo].map(([, id = ""]) => id)];
}

/** Returns the later of mtime and ctime: a file that was moved into place may have an old mtime. */
function changedAt(info: Deno.FileInfo | undefined): number {
  return Math.max(modifiedAt(info), info?.ctime?.getTime() ?? 0);
}

type SessionAndEntryId = [name: string, id: string];

function addToIndex({ sessions }: FirstEntryIndex, pairs: SessionAndEntryId[]): void {
  for (const [name, id] of pairs) {
    const names = sessions.get(id) ?? [];
    if (id && !names.includes(name)) {
      sessions.set(id, [...names, name].slice(0, MAX_SESSIONS_PER_ID));
    }
  }
}

function addToIndexAndFile(firstEntries: FirstEntryIndex, pairs: SessionAndEntryId[]): void {
  addToIndex(firstEntries, pairs);
  const text = pairs.map((pair) => `${pair.join(" ")}\n`).join("");
  if (text) firstEntries.size = attempt(() => appendText(firstEntries.path, text));
}

/**
 * Loads the cache, and adds the sessions that it lacks or whose files were replaced. Throws BUSY if
 * the deadline passes first.
 */
function loadFirstEntryIndex({ env, config, deadline }: Context, project: string): FirstEntryIndex {
  const path = statePath(env, "firstEntryIds", project);
  const info = statOf(path);
  const size = info?.size;
  const loadedIndex = indexByConfig.get(config);
  if (loadedIndex?.path === path && size && loadedIndex.size === size) return loadedIndex;
  const pairs = (readText(path) ?? "").split("\n").slice(0, -1)
    .map((line) => line.split(" ") as SessionAndEntryId);
  const firstEntries: FirstEntryIndex = { path, size, sessions: new Map() };
  addToIndex(firstEntries, pairs);
  const cachedNames = new Set(pairs.map(([name]) => name));
  const stamp = sessionsStamp(env, project);
  const checkedCache = sessionsCache<boolean>(env, "firstEntryIdsChecked", project);
  const isChecked = checkedCache.current(stamp);
  const mayBeReplaced = (name: string): boolean =>
    !isChecked && changedAt(statOf(sessionPath(env, project, name))) >= modifiedAt(info);
  const unread = sessionNames(env, project)
    .filter((name) => !cachedNames.has(name) || mayBeReplaced(name));
  const newPairs: SessionAndEntryId[] = [];
  let readCount = 0;
  for (const name of unread) {
    if (readCount >= MIN_SESSIONS_READ && isPast(deadline)) break;
    for (const id of firstEntryIdsOf(sessionPath(env, project, name))) {
      if (!firstEntries.sessions.get(id)?.includes(name)) newPairs.push([name, id]);
    }
    readCount++;
  }
  addToIndexAndFile(firstEntries, newPairs);
  if (readCount < unread.length) {
    throw new Failure("BUSY", "The list of sessions is still being rebuilt");
  }
  if (!isChecked) checkedCache.write(true, stamp);
  indexByConfig.set(config, firstEntries);
  return firstEntries;
}

/**
 * Whether the lists have an entry in common. Where the host gives no ids, prompts of equal length
 * get the same entry id, so the time and text are compared too.
 */
function sharesEntry(stored: Entry[], offered: Entry[]): boolean {
  const byId = new Map(stored.map((entry) => [entry.id, entry]));
  const textOf = (entry: Entry): string | undefined => "text" in entry ? entry.text : undefined;
  return offered.some((entry) => {
    const other = byId.get(entry.id);
    if (other?.at !== entry.at) return false;
    return !textOf(entry) || !textOf(other) || textOf(entry) === textOf(other);
  });
}

/**
 * Finds the ancestors of the session `name`. Returns their stored entries as `copied`, and the
 * nearest ancestor as `parent`. `opening` is the id of the transcript's first entry, if that entry
 * is not in `offered`.
 */
export function findForkAncestors(
  context: Context,
  project: string,
  name: string,
  offered: Entry[],
  opening: string | undefined,
): { parent?: string; copied?: Entry[] } {
  const firstEntries = loadFirstEntryIndex(context, project);
  const ancestors: string[] = [];
  let copied: Entry[] = [];
  // Try several ids: an earlier release may have skipped the first entries, and indexed a later
  // one.
  const sessionsStartingWith = (ids: string[]): string[] =>
    ids.slice(0, 8).flatMap((id) => firstEntries.sessions.get(id) ?? [])
      .filter((other) => !ancestors.includes(other));
  const parentAmong = (ids: string[]): { next: string; entries: Entry[] } | undefined => {
    for (const next of sessionsStartingWith(ids)) {
      if (next === name) break;
      const entries = readEntries(sessionPath(context.env, project, next));
      if (opening || sharesEntry(entries, offered)) return { next, entries };
    }
    return undefined;
  };
  const ids = offered.map(({ id }) => id);
  let remainingIds = [...opening ? [opening] : [], ...ids];
  // A fork of a fork starts with the grandparent's turns, followed by the parent's.
  for (let parent = parentAmong(remainingIds); parent; parent = parentAmong(remainingIds)) {
    ancestors.push(parent.next);
    copied = copied.concat(parent.entries);
    const copiedIds = new Set(copied.map(({ id }) => id));
    remainingIds = ids.slice(1 + ids.findLastIndex((id) => copiedIds.has(id)));
  }
  const [firstOwnId] = remainingIds;
  if (firstOwnId && !sessionsStartingWith(remainingIds).includes(name)) {
    addToIndexAndFile(firstEntries, [[name, firstOwnId]]);
  }
  return { parent: ancestors.at(-1), copied };
}

/**
 * Caches the id of each added entry that follows an undo. If the undo removed the session's first
 * turn, the session's forks start with that entry.
 */
export function indexEntriesAfterUndo(
  context: Context,
  project: string,
  name: string,
  added: Entry[],
): void {
  const afterUndo = added.filter((_, index) => added[index - 1]?.type === "undo");
  if (afterUndo.length === 0) return;
  // On failure, a fork's copied turns are merely stored twice, so capture continues.
  attempt(() =>
    addToIndexAndFile(loadFirstEntryIndex(context, project), afterUndo.map(({ id }) => [name, id]))
  );
}

/**
 * Returns an entry that links the session to `parent`, or [] if it is linked already. A hook may
 * store a fork's first prompt before the transcript exists, and the session's first line then names
 * no parent. The link is dated so that it sorts first.
 */
export function lateForkLink(storedEntries: Entry[], parent: string): Entry[] {
  const [start] = storedEntries;
  const id = "resumes-parent";
  if (start?.type !== "session" || start.forkOf || storedEntries.some((entry) => entry.id === id)) {
    return [];
  }
  return [{ id, at: start.at - 1, late: true, type: "resumes", session: parent, chosen: true }];
}
