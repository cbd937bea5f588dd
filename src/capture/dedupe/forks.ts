/** A fork opens with copies of another session's turns, and is known by the first of them. */
import type { Context } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { isPast } from "../../system/deadline.ts";
import { attempt, Failure } from "../../system/errors.ts";
import { readSlice, readText, statOf } from "../../system/files.ts";
import { appendText } from "../../system/lines.ts";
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

/** An import asks for every session, and reads the file once. Settings last as long as one call. */
const loaded = new WeakMap<Context["config"], Openings>();

/** The id of the first entry that came from a transcript. It starts its line. */
function openingOf(path: string): string {
  const idWithin = (bytes: number): string | undefined =>
    /^\{"id":"([0-9a-f]{16})"/m.exec(attempt(() => readSlice(path, 0, bytes)) ?? "")?.[1];
  return idWithin(2048) ?? idWithin(128 * 1024) ?? "";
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

/** The cached openings, with those added of any session that the cache lacks. */
function loadOpenings({ env, config, deadline }: Context, project: string): Openings {
  const path = statePath(env, "openings", project);
  const size = statOf(path)?.size;
  const known = loaded.get(config);
  if (known?.path === path && size && known.size === size) return known;
  const pairs = (readText(path) ?? "").split("\n").slice(0, -1)
    .map((line) => line.split(" ") as Pair);
  const openings: Openings = { path, size, sessions: new Map() };
  index(openings, pairs);
  const listed = new Set(pairs.map(([name]) => name));
  const missing = sessionNames(env, project).filter((name) => !listed.has(name));
  const found: Pair[] = [];
  for (const name of missing) {
    if (found.length >= 100 && isPast(deadline)) break;
    found.push([name, openingOf(sessionPath(env, project, name))]);
  }
  note(openings, found);
  if (found.length < missing.length) {
    throw new Failure("BUSY", "The list of sessions is still being rebuilt");
  }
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
