/**
 * The interfaces through which `import` reads a host's past sessions. A store is a file or database
 * that holds sessions, other than the transcripts that hooks read.
 */
import type { Deadline } from "../../../system/deadline.ts";
import type { Environment } from "../../../system/environment.ts";
import type { TurnsOrUnknown } from "../transcripts/reader.ts";
import type { SessionFacts } from "../transcripts/turns.ts";

/**
 * One session in a store. Facts that are expensive to get are not listed here: `read` returns them
 * in an `about` turn.
 */
export interface Conversation extends SessionFacts {
  session: string;
  /** The root folders of the editor window, for hosts in which a window can have several. */
  folders?: string[];
  /** When the session began, in epoch milliseconds. Used if its first turn has no time. */
  started?: number;
  /**
   * When the session last changed, in epoch milliseconds. Also used for turns that have no time.
   */
  updated?: number;
  /** Changes whenever the session does. If it is absent, any change to the store's file counts. */
  version?: string;
  /** How many bytes `read` loads at once, if that is known. */
  size?: number;
  /** Set if the session must not be imported, and gives the reason. */
  skipReason?: string;
  read(): TurnsOrUnknown | Promise<TurnsOrUnknown>;
}

export interface OpenStore {
  conversations: Conversation[];
  close?(): void;
}

/** One kind of file or database in which a host keeps sessions. */
export interface HistoryStore {
  /** Returns the store's files. `projects` are project folders that may contain such a file. */
  find(env: Environment, projects: string[]): string[];
  /** Matches the path of a file of this kind, even if the user has moved it to another folder. */
  pathPattern: RegExp;
  /** Matches the first bytes of a file of this kind, so that a renamed file is recognised. */
  firstBytesPattern?: RegExp;
  /** Set for a SQLite database, which is recognised by its tables whatever the file's name. */
  isDatabase?: boolean;
  /**
   * Set when the store is an older format of the host's transcripts, and a turn has the same id in
   * both formats.
   */
  sharesTurnIds?: boolean;
  /** Opens the file. Throws if the file is damaged or has another format. */
  open(path: string, deadline: Deadline): OpenStore | Promise<OpenStore>;
}

/** What `import` needs to know about a host, in addition to its transcript reader. */
export interface HostHistory {
  stores?: HistoryStore[];
  /**
   * Set when the host keeps its history inside the project, so a cloned repository may contain
   * someone else's sessions.
   */
  isInsideProject?: boolean;
  /**
   * Returns the folders that a session ran in, for a session that does not record them itself.
   * `knownFolders` are the folders that other sessions ran in.
   */
  foldersOf?(path: string, session: string, knownFolders: string[]): string[];
  /**
   * The id of another host with the same format. An earlier carryover release may have stored these
   * sessions under that id.
   */
  formerlyStoredAs?: string;
  /** Matches files in the transcript folders that may not be transcripts. */
  otherFilesPattern?: RegExp;
}
