/**
 * A fork opens with copies of another session's turns, and is known by the first of them. The cache of
 * first turns is not JSON and needs no `CODE_ID`: hooks append to it without a lock, and it holds only
 * ids that are stored in the vault.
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

interface Openings {
  path: string;
  /** The cache file's size when this was last in step with it. */
  size: number | undefined;
  /** The sessions that open with each entry id. Prompts of one length and time may share one. */
  sessions: Map<string, string[]>;
}

const MOST_ALIKE = 16;
/** Even a hook that is out of time reads this many sessions, so that a rebuild always ends. */
const FEWEST_READ = 20;

/** An import asks for every session, and reads the file once. Settings last as long as one call. */
const loaded = new WeakMap<Context["config"], Openings>();

/** The id of the first entry that came from a transcript, and of each entry that follows a rewind. */
function openingsOf(path: string): string[] {
  const text = attempt(() => readText(path)) ?? "";
  // An id starts its line.
  const first = /^\{"id":"([0-9a-f]{16})"/m.exec(text)?.[1] ?? "";
  const restarts = text.matchAll(/"type":"undo".*\n\{"id":"([^"\s]+)"/g);
  return [first, ...[...restarts].map(([, id = ""]) => id)];
}

/** A file that was moved into place may have an old mtime, but its ctime is new. */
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

/** The cached openings, with those added of any session that the cache lacks or that was replaced. */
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

/** Prompts of one length share an id where the host gives them none, so more is compared. */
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
 * The entries of the sessions that `name` opens with copies of, and the nearest of those. `opening`
 * is the id of its transcript's first entry, if that is not among `offered`.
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
  // An entry of a newer kind may come before the one by which an earlier release knew its session.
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
  // A fork of a fork opens with the turns of each in turn.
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

/** A rewind may have taken a session's first turn back. Its forks then open with what came next. */
export function noteRestarts(
  context: Context,
  project: string,
  name: string,
  added: Entry[],
): void {
  const restarts = added.filter((_, index) => added[index - 1]?.type === "undo");
  if (restarts.length === 0) return;
  // Without them a fork's copies are kept, which is no reason to fail.
  attempt(() => note(loadOpenings(context, project), restarts.map(({ id }) => [name, id])));
}

/**
 * A hook may store a fork's first prompt before its transcript exists, and then the session's first
 * line names no parent. This entry names the parent instead, and is read as if it had come first.
 */
export function lateForkLink(own: Entry[], parent: string): Entry[] {
  const [start] = own;
  const id = "resumes-parent";
  if (start?.type !== "session" || start.forkOf || own.some((entry) => entry.id === id)) return [];
  return [{ id, at: start.at - 1, late: true, type: "resumes", session: parent, chosen: true }];
}
