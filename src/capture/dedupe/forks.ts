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
interface Openings {
  path: string;
  /** The cache file's size when this process last read or wrote the file. */
  size: number | undefined;
  /**
   * The names of the sessions that start with each entry id. Unrelated prompts of the same length
   * and time may share an id.
   */
  sessions: Map<string, string[]>;
}

const MOST_ALIKE = 16;
/**
 * A hook reads this many sessions even after its deadline, so that a rebuild eventually finishes.
 */
const FEWEST_READ = 20;

/**
 * Lets an import of many sessions read the cache file once. The key is the config object, which
 * lives as long as one command or hook.
 */
const loaded = new WeakMap<Context["config"], Openings>();

/**
 * Returns the id of a stored session's first transcript entry, and of each entry that follows an
 * undo.
 */
function openingsOf(path: string): string[] {
  const text = attempt(() => readText(path)) ?? "";
  // Each line starts with the entry's id. Ids from a transcript are 16 hex digits.
  const first = /^\{"id":"([0-9a-f]{16})"/m.exec(text)?.[1] ?? "";
  const restarts = text.matchAll(/"type":"undo".*\n\{"id":"([^"\s]+)"/g);
  return [first, ...[...restarts].map(([, id = ""]) => id)];
}

/** Returns the later of mtime and ctime: a file that was moved into place may have an old mtime. */
function changedAt(info: Deno.FileInfo | undefined): number {
  return Math.max(modifiedAt(info), info?.ctime?.getTime() ?? 0);
}

type Pair = [name: string, id: string];

function index({ sessions }: Openings, pairs: Pair[]): void {
  for (const [name, id] of pairs) {
    const names = sessions.get(id) ?? [];
    if (id && !names.includes(name)) sessions.set(id, [...names, name].slice(0, MOST_ALIKE));
  }
}

function note(openings: Openings, pairs: Pair[]): void {
  index(openings, pairs);
  const text = pairs.map((pair) => `${pair.join(" ")}\n`).join("");
  if (text) openings.size = attempt(() => appendText(openings.path, text));
}

/**
 * Loads the cache, and adds the sessions that it lacks or whose files were replaced. Throws BUSY if
 * the deadline passes first.
 */
function loadOpenings({ env, config, deadline }: Context, project: string): Openings {
  const path = statePath(env, "openings", project);
  const info = statOf(path);
  const size = info?.size;
  const known = loaded.get(config);
  if (known?.path === path && size && known.size === size) return known;
  const pairs = (readText(path) ?? "").split("\n").slice(0, -1)
    .map((line) => line.split(" ") as Pair);
  const openings: Openings = { path, size, sessions: new Map() };
  index(openings, pairs);
  const listed = new Set(pairs.map(([name]) => name));
  const stamp = sessionsStamp(env, project);
  const checked = sessionsCache<boolean>(env, "openingsChecked", project);
  const isChecked = checked.current(stamp);
  const mayBeReplaced = (name: string): boolean =>
    !isChecked && changedAt(statOf(sessionPath(env, project, name))) >= modifiedAt(info);
  const unread = sessionNames(env, project)
    .filter((name) => !listed.has(name) || mayBeReplaced(name));
  const found: Pair[] = [];
  let read = 0;
  for (const name of unread) {
    if (read >= FEWEST_READ && isPast(deadline)) break;
    for (const id of openingsOf(sessionPath(env, project, name))) {
      if (!openings.sessions.get(id)?.includes(name)) found.push([name, id]);
    }
    read++;
  }
  note(openings, found);
  if (read < unread.length) {
    throw new Failure("BUSY", "The list of sessions is still being rebuilt");
  }
  if (!isChecked) checked.write(true, stamp);
  loaded.set(config, openings);
  return openings;
}

/**
 * Whether the lists have an entry in common. Where the host gives no ids, prompts of equal length
 * get the same entry id, so the time and text are compared too.
 */
function sharesEntry(stored: Entry[], offered: Entry[]): boolean {
  const byId = new Map(stored.map((entry) => [entry.id, entry]));
  const wordsOf = (entry: Entry): string | undefined => "text" in entry ? entry.text : undefined;
  return offered.some((entry) => {
    const other = byId.get(entry.id);
    if (other?.at !== entry.at) return false;
    return !wordsOf(entry) || !wordsOf(other) || wordsOf(entry) === wordsOf(other);
  });
}

/**
 * Finds the ancestors of the session `name`. Returns their stored entries as `copied`, and the
 * nearest ancestor as `parent`. `opening` is the id of the transcript's first entry, if that entry
 * is not in `offered`.
 */
export function findCopies(
  context: Context,
  project: string,
  name: string,
  offered: Entry[],
  opening: string | undefined,
): { parent?: string; copied?: Entry[] } {
  const openings = loadOpenings(context, project);
  const ancestors: string[] = [];
  let copied: Entry[] = [];
  // Try several ids: an earlier release may have skipped the first entries, and indexed a later
  // one.
  const openersOf = (ids: string[]): string[] =>
    ids.slice(0, 8).flatMap((id) => openings.sessions.get(id) ?? [])
      .filter((other) => !ancestors.includes(other));
  const parentAmong = (ids: string[]): { next: string; entries: Entry[] } | undefined => {
    for (const next of openersOf(ids)) {
      if (next === name) break;
      const entries = readEntries(sessionPath(context.env, project, next));
      if (opening || sharesEntry(entries, offered)) return { next, entries };
    }
    return undefined;
  };
  const ids = offered.map(({ id }) => id);
  let rest = [...opening ? [opening] : [], ...ids];
  // A fork of a fork starts with the grandparent's turns, followed by the parent's.
  for (let parent = parentAmong(rest); parent; parent = parentAmong(rest)) {
    ancestors.push(parent.next);
    copied = copied.concat(parent.entries);
    const known = new Set(copied.map(({ id }) => id));
    rest = ids.slice(1 + ids.findLastIndex((id) => known.has(id)));
  }
  const [own] = rest;
  if (own && !openersOf(rest).includes(name)) note(openings, [[name, own]]);
  return { parent: ancestors.at(-1), copied };
}

/**
 * Caches the id of each added entry that follows an undo. If the undo removed the session's first
 * turn, the session's forks start with that entry.
 */
export function noteRestarts(
  context: Context,
  project: string,
  name: string,
  added: Entry[],
): void {
  const restarts = added.filter((_, index) => added[index - 1]?.type === "undo");
  if (restarts.length === 0) return;
  // On failure, a fork's copied turns are merely stored twice, so capture continues.
  attempt(() => note(loadOpenings(context, project), restarts.map(({ id }) => [name, id])));
}

/**
 * Returns an entry that links the session to `parent`, or [] if it is linked already. A hook may
 * store a fork's first prompt before the transcript exists, and the session's first line then names
 * no parent. The link is dated so that it sorts first.
 */
export function lateForkLink(own: Entry[], parent: string): Entry[] {
  const [start] = own;
  const id = "resumes-parent";
  if (start?.type !== "session" || start.forkOf || own.some((entry) => entry.id === id)) return [];
  return [{ id, at: start.at - 1, late: true, type: "resumes", session: parent, chosen: true }];
}
