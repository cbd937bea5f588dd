/** How a host's transcripts are found and read. */
import type { Environment } from "../../../system/environment.ts";
import { attempt } from "../../../system/errors.ts";
import { listFolder, realPath, statOf } from "../../../system/files.ts";
import { type Fields, firstText, isFields } from "../../../system/json.ts";
import type { Shrink } from "../../../system/large_json.ts";
import type { Database } from "../../../system/sqlite.ts";
import { CountedTurns } from "./record_counts.ts";
import { type SessionFacts, type Turn, unreadableTurns } from "./turns.ts";

/** The turns in a record: none for one that is known to hold none, undefined for an unknown one. */
export type Reading = Turn[] | undefined;

/** A session in a database. With a `version`, it is read again only when that has changed. */
export type ListedSession = SessionFacts & { version?: string };

export type Transcripts =
  & {
    /** Every transcript in the host's own folders. */
    find(env: Environment): string[];
    /** What a transcript's path and neighbours say. The transcript's own word outranks it. */
    describe?(path: string): SessionFacts;
    /** The title or summary that the host keeps in another file. */
    beside?(path: string): Turn[];
    /** Whether a fork starts with copies of the turns that it was forked from. */
    forks?: boolean;
  }
  & (
    /** JSON Lines. `state` is kept with the cursor, for what one record says about later ones. */
    | { form: "lines"; read(record: Fields, state: Fields): Reading }
    /** One JSON value, rewritten whole. With `readItem`, each message is read as it is parsed. */
    | { form: "document"; read(document: Fields): Reading; readItem?(item: Fields): Reading }
    | {
      form: "database";
      sessions(database: Database): ListedSession[];
      read(database: Database, session: string): Reading;
      /** The same conversation as the host exports it. */
      readExport?(document: Fields): Reading;
    }
  );

/**
 * The files below `folder` whose paths match. Links are followed, each folder once. A folder that
 * cannot be listed is given too, so that whoever opens it learns why.
 */
export function filesIn(folder: string, pattern: RegExp): string[] {
  const found: string[] = [];
  const seen = new Set<string>();
  const walk = (parent: string, depth: number): void => {
    if (seen.size === seen.add(realPath(parent)).size) return;
    const entries = attempt(() => listFolder(parent));
    if (!entries) found.push(parent);
    // A file is found under its own path before any link to it.
    for (const entry of entries?.sort((a, b) => Number(a.isSymlink) - Number(b.isSymlink)) ?? []) {
      const path = `${parent}/${entry.name}`;
      const kind = entry.isSymlink ? statOf(path) : entry;
      if (kind?.isFile && pattern.test(path.slice(folder.length))) found.push(path);
      else if (kind?.isDirectory && depth > 0 && entry.name !== ".git") walk(path, depth - 1);
    }
  };
  walk(folder, 6);
  return found.sort();
}

/** Returns a `read` that keeps the output only of commands and failures. Files that were read are most of a session. */
export function withoutOutputs<T>(read: (item: T) => Reading): (item: T) => Reading {
  const commands = new Set<string>();
  return (item) =>
    read(item)?.map((turn) => {
      if (turn.type === "tool" && turn.command) commands.add(turn.call);
      const isUnused = turn.type === "result" && turn.outcome === "passed" &&
        !commands.has(turn.call);
      return isUnused ? { ...turn, output: undefined } : turn;
    });
}

/** Names the copied session that a reader has noted in `state.copyOf`, with the first own prompt. */
export function afterCopies(turns: Reading, state: Fields): Reading {
  const session = firstText(state.copyOf);
  const prompt = session && turns?.find(({ type }) => type === "user");
  if (!prompt) return turns;
  state.copyOf = undefined;
  return [...turns ?? [], { id: "copy", type: "resumes", session }];
}

const READING = Symbol.for("reading");

const isRead = (item: unknown): item is { [READING]: Reading } => isFields(item) && READING in item;

/** Puts a message's turns in its place while a document is parsed. `readAll` takes them from there. */
export function readEarly(read: (item: Fields) => Reading): Shrink {
  const lean = withoutOutputs(read);
  return (item) => {
    const turns = lean(item);
    return turns ? { [READING]: turns } : item;
  };
}

/** The turns of all the items; undefined if there are items and none is known. */
export function readAll<T>(items: Iterable<T>, read: (item: T) => Reading): Reading {
  const counted = new CountedTurns();
  for (const item of items) counted.add(item, isRead(item) ? item[READING] : read(item));
  if (!counted.hasTurns) return counted.unknown > 0 ? undefined : [];
  return counted.finish().concat(unreadableTurns(counted.unknown));
}
