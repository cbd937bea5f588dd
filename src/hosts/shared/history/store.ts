/** What `import` knows of a host's history beyond the transcripts that its hooks read. */
import type { Deadline } from "../../../system/deadline.ts";
import type { Environment } from "../../../system/environment.ts";
import type { Reading } from "../transcripts/source.ts";
import type { SessionFacts } from "../transcripts/turns.ts";

/** One session in a store. What is costly to learn comes with `read`, as an `about` turn. */
export interface Conversation extends SessionFacts {
  session: string;
  /** The roots of the editor's window, where it may have several. */
  folders?: string[];
  /** When it began, where its first turn has no time. */
  started?: number;
  /** When it last changed, which is also the time of turns that have none. */
  updated?: number;
  /** Changes whenever it does. Without it, any change to the store's file counts. */
  version?: string;
  /** How many bytes `read` takes in at once, where that is known. */
  size?: number;
  /** Why it is not imported. */
  leftOut?: string;
  read(): Reading | Promise<Reading>;
}

export interface OpenStore {
  conversations: Conversation[];
  close?(): void;
}

export interface Store {
  /** Its files. `projects` are folders in which a host may have left one. */
  find(env: Environment, projects: string[]): string[];
  /** Matches the path of such a file, wherever the user has put it. */
  pattern: RegExp;
  /** Matches the first bytes of such a file, under any name. */
  opening?: RegExp;
  /** Set for SQLite, which is known by its tables under any name. */
  database?: boolean;
  /** Set for an older form of the host's transcripts, whose turns have the same ids in both. */
  sameIds?: boolean;
  /** Throws if the file is damaged, or of another kind. */
  open(path: string, deadline: Deadline): OpenStore | Promise<OpenStore>;
}

export interface History {
  stores?: Store[];
  /** Set when it keeps history in the work tree, where a file may have come with a clone. */
  inProject?: boolean;
  /** The folders of a session that names none. `known` are those that other sessions ran in. */
  foldersOf?(path: string, session: string, known: string[]): string[];
  /** A host with the same format, under which an earlier release may have stored these sessions. */
  mistakenFor?: string;
  /** Matches files that lie among the transcripts, and need not be any. */
  sideFiles?: RegExp;
}
