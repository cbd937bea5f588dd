/** The interfaces that describe a host's own memory: the notes that the host's model writes. */
import type { Environment } from "../../../system/environment.ts";
import type { Kind } from "../../../vault/records/record.ts";

/** Where a session runs. */
export interface SessionLocation {
  /** The top of the session's checkout, or the session's folder outside a repository. */
  top: string;
  /** The top of the main checkout. It differs from `top` in a linked worktree. */
  main: string;
  /** The folder in which the session started. */
  folder?: string;
  transcript?: string;
}

/** One folder or file in which a host keeps memory. */
export interface MemoryStore {
  /** The folder or the file. It need not exist. */
  path: string;
  /** Whether the host shows this memory in one checkout and its worktrees, or in every session. */
  reach: "checkout" | "machine";
}

/**
 * Finds a host's memory files without reading them. Every stop of the host's sessions does this, so
 * `<id>/memory_files.ts` imports no parser.
 */
export interface MemoryFiles {
  /** Returns the stores that a session at this location reads and writes. */
  storesOf(env: Environment, location: SessionLocation): MemoryStore[];
  /** Lists the store's files that may hold facts. Throws if the store exists but is unreadable. */
  filesIn(store: MemoryStore): string[];
}

/** One thing that a host's model has written down. Readers redact with `cleanText` first. */
export interface HostFact {
  /**
   * Identifies the fact within its file: empty if the file is one fact, and otherwise the fact's
   * text. When a key changes, the fact is recognised by its words.
   */
  key: string;
  kind: Kind;
  /** Without a title, the body's first sentence is the title. */
  title?: string;
  body: string;
  /** The name by which the host's other notes link to the fact, so that a search finds the name. */
  tags?: string[];
  /**
   * For a store that reaches the whole machine: the folders of the projects that the fact concerns.
   * Without this field the fact concerns every project, and with an empty list it concerns none.
   */
  folders?: string[];
  /** When the fact was written, if the file says so. Otherwise the file's mtime counts. */
  at?: number;
}

/** A store that `import` found, with what tells whose memory a checkout's store is. */
export interface FoundStore extends MemoryStore {
  /** The folders whose sessions use the store, as far as the host's files state them. */
  folders?: string[];
  /** A name that encodes the checkout's path, with a dash for each other character. */
  slug?: string;
}

/** Reads a host's memory. Each host defines this in `<id>/memory.ts`, which is loaded on demand. */
export interface MemoryReader {
  /** Returns every store of the host on this machine. */
  allStores(env: Environment): FoundStore[];
  /** Returns the facts in the text of a file. Throws an error that names the cause if it cannot. */
  factsIn(text: string, path: string, env: Environment): HostFact[] | Promise<HostFact[]>;
}
