/**
 * The `Transcripts` interface that each host's transcript reader implements, and helpers for
 * readers.
 */
import type { Environment } from "../../../system/environment.ts";
import { attempt } from "../../../system/errors.ts";
import { listFolder, realPath, statOf } from "../../../system/files.ts";
import { type Fields, firstText, isFields } from "../../../system/json.ts";
import type { Shrink } from "../../../system/large_json.ts";
import type { Database } from "../../../system/sqlite.ts";
import { CountedTurns } from "./record_counts.ts";
import { type SessionFacts, type Turn, unreadableTurns } from "./turns.ts";

/**
 * The turns that a record holds. An empty list means a recognised record without turns, and
 * undefined means that the record was not recognised.
 */
export type TurnsOrUnknown = Turn[] | undefined;

/**
 * A session in a database. If it has a `version`, it is read again only when the version changes.
 */
export type ListedSession = SessionFacts & { version?: string };

export type Transcripts =
  & {
    /** Returns the path of every transcript in the host's own folders. */
    find(env: Environment): string[];
    /**
     * Returns the facts that a transcript's path and neighbouring files give. Facts in the
     * transcript itself take precedence.
     */
    factsFromPath?(path: string): SessionFacts;
    /** Reads the title or summary that the host keeps in a separate file. */
    readSideFiles?(path: string): Turn[];
    /** Whether a forked session starts with copies of its parent session's turns. */
    forksCopyTurns?: boolean;
  }
  & (
    /**
     * JSON Lines. `state` holds what the reader must remember from one record to the next. It is
     * stored with the cursor (the position up to which the file has been read).
     */
    | { form: "lines"; read(record: Fields, state: Fields): TurnsOrUnknown }
    /**
     * One JSON value that the host rewrites in full. If `readItem` is set, each message is
     * converted as soon as it is parsed.
     */
    | {
      form: "document";
      read(document: Fields): TurnsOrUnknown;
      readItem?(item: Fields): TurnsOrUnknown;
    }
    | {
      form: "database";
      sessions(database: Database): ListedSession[];
      read(database: Database, session: string): TurnsOrUnknown;
      /** Reads a session from the JSON document that the host's export command writes. */
      readExport?(document: Fields): TurnsOrUnknown;
    }
  );

/**
 * Returns the files below `folder` whose relative paths match. Symlinks are followed, and each
 * folder is visited once. A folder that cannot be listed is returned too, so that the caller gets
 * the error when it opens that path.
 */
export function filesIn(folder: string, pattern: RegExp): string[] {
  const paths: string[] = [];
  const seen = new Set<string>();
  const walk = (parent: string, depth: number): void => {
    if (seen.size === seen.add(realPath(parent)).size) return;
    const entries = attempt(() => listFolder(parent));
    if (!entries) paths.push(parent);
    // Visit symlinks last, so that a file is found under its real path first.
    for (const entry of entries?.sort((a, b) => Number(a.isSymlink) - Number(b.isSymlink)) ?? []) {
      const path = `${parent}/${entry.name}`;
      const kind = entry.isSymlink ? statOf(path) : entry;
      if (kind?.isFile && pattern.test(path.slice(folder.length))) paths.push(path);
      else if (kind?.isDirectory && depth > 0 && entry.name !== ".git") walk(path, depth - 1);
    }
  };
  walk(folder, 6);
  return paths.sort();
}

/**
 * Wraps `read` so that only shell commands and calls that did not pass keep their output. This
 * saves memory, because the contents of files that the agent read make up most of a session.
 */
export function withoutOutputs<T>(read: (item: T) => TurnsOrUnknown): (item: T) => TurnsOrUnknown {
  const commands = new Set<string>();
  return (item) =>
    read(item)?.map((turn) => {
      if (turn.type === "tool" && turn.command) commands.add(turn.call);
      const isOutputUnused = turn.type === "result" && turn.outcome === "passed" &&
        !commands.has(turn.call);
      return isOutputUnused ? { ...turn, output: undefined } : turn;
    });
}

/**
 * Adds a `resumes` turn after the first prompt that follows a copied conversation. The reader has
 * saved the copied session's name in `state.copyOf`, which is cleared here.
 */
export function withResumesTurn(turns: TurnsOrUnknown, state: Fields): TurnsOrUnknown {
  const session = firstText(state.copyOf);
  const prompt = session && turns?.find(({ type }) => type === "user");
  if (!prompt) return turns;
  state.copyOf = undefined;
  return [...turns ?? [], { id: "copy", type: "resumes", session }];
}

/** The key under which `readWhileParsing` stores a message's turns. */
const PARSED_TURNS = Symbol.for("reading");

const isAlreadyRead = (item: unknown): item is { [PARSED_TURNS]: TurnsOrUnknown } =>
  isFields(item) && PARSED_TURNS in item;

/**
 * Returns a callback that replaces each message with its turns while a document is being parsed, so
 * that the full message need not stay in memory. `readAll` later picks up these turns.
 */
export function readWhileParsing(read: (item: Fields) => TurnsOrUnknown): Shrink {
  const readWithoutOutputs = withoutOutputs(read);
  return (item) => {
    const turns = readWithoutOutputs(item);
    return turns ? { [PARSED_TURNS]: turns } : item;
  };
}

/**
 * Returns the turns of all items, or undefined if there are no turns and an item was not
 * recognised.
 */
export function readAll<T>(items: Iterable<T>, read: (item: T) => TurnsOrUnknown): TurnsOrUnknown {
  const counted = new CountedTurns();
  for (const item of items) {
    counted.add(item, isAlreadyRead(item) ? item[PARSED_TURNS] : read(item));
  }
  if (!counted.hasTurns) return counted.unknownRecords > 0 ? undefined : [];
  return counted.finish().concat(unreadableTurns(counted.unknownRecords));
}
