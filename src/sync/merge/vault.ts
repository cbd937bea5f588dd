/** What a merge needs of a vault, be it this machine's, a git tree or a simulated one. */
import { Failure } from "../../system/errors.ts";
import { UNSETTLED } from "../../system/files.ts";
import { encode, joinBytes } from "../../system/text.ts";
import type { Address } from "../../vault/records/record.ts";

/** A file that cannot travel. It is left as it is, and holds nothing else up. */
export interface LeftBehind {
  path: string;
  problem: string;
}

/** What was learnt by reading a file. It holds for as long as the file's stamp does. */
export interface Note {
  stamp: string;
  /** The name of a record's lineage, or the path of a file of lines. */
  key: string;
  /** A record's version, or the fingerprint of a file's lines. */
  version: string;
  /** What a record says of its last change, as written. */
  updated?: string;
  /** The higher, the sooner it travels. */
  rank: number;
  size: number;
  /** When a scratch record or a session last changed. Nothing else expires. */
  at?: number;
  problem?: string;
  /** For a record: whether its file says that it is shared, or else what its kind implies. */
  sharing?: "shared" | "personal" | "shared by kind" | "personal by kind";
  /** For a record: see `identityOf`. */
  identity?: string;
}

export type Notes = Record<string, Note>;

/** One owner's files, by their paths inside its folder. One that cannot be used throws `REFUSED`. */
export interface Folder {
  list(): { paths: string[]; leftBehind: LeftBehind[] };
  /** Changes whenever the file does. */
  stamp(path: string): string;
  read(path: string): Promise<Uint8Array | undefined>;
  write(path: string, bytes: Uint8Array): void;
  append(path: string, lines: string[]): Promise<void>;
  remove(path: string): void;
  /** Runs work under the lock that this file's other writers take. Records share the lineage's. */
  locked<T>(path: string, work: () => Promise<T>): Promise<T>;
  notes?: { read(): Notes; write(notes: Notes): void };
  /** The earlier versions of its records, where it keeps those. */
  history?: {
    list(address: Address): Uint8Array[];
    /** Keeps a record's file, which is about to be replaced or removed. */
    keep(address: Address, action: "replaced" | "removed"): void;
    /** The lineages' keys that have earlier versions. */
    keys(): string[];
    /** The text of every earlier version under a lineage's key. */
    textsUnder(key: string): Uint8Array[];
    erase(key: string, isErased: (bytes: Uint8Array) => boolean): void;
    rewrite(key: string, change: (bytes: Uint8Array) => Uint8Array): void;
    /** Erases a purged session, under its lock, and gives the sessions that go with it. */
    eraseSession(name: string): string[];
    /** Drops whatever was derived from text that has just been erased. */
    afterErasure(of: "records" | "sessions"): void;
    moveTo(owner: string): void;
  };
}

/** Scratch records and sessions from before these times have expired on a side. */
export interface Expiry {
  scratch: number;
  session: number;
}

export interface Vault {
  /** The ids of its projects, linked ones included. */
  projects(): string[];
  folder(owner: string): Folder;
  /** Runs work that moves files between projects, with any other such work kept out. */
  linking<T>(work: () => Promise<T>): Promise<T>;
  expiry?: Expiry;
}

/**
 * Versions that a side had, or had seen replaced, before it kept a lineage of them. `key` is the name
 * of the record's tombstone.
 */
export type EarlierVersions = { key: string; version: string; updated: string }[];

export const LINK = "it is a link, or lies behind one";

export const refusal = (problem: string): Failure => new Failure("REFUSED", problem);

/** A folder's new files, and undefined for those that were removed. */
export type Draft = Map<string, Uint8Array | undefined>;

/** A folder whose changes only go into `draft`: for a dry run, or for the next commit. */
export function drafted(
  base: Pick<Folder, "list" | "stamp" | "read" | "notes" | "history">,
  draft: Draft,
): Folder {
  const folder: Folder = {
    list() {
      const { paths, leftBehind } = base.list();
      const written = [...draft].flatMap(([path, bytes]) => bytes ? path : []);
      return { paths: [...paths.filter((path) => !draft.has(path)), ...written], leftBehind };
    },
    stamp: (path) => draft.has(path) ? UNSETTLED : base.stamp(path),
    read: (path) => draft.has(path) ? Promise.resolve(draft.get(path)) : base.read(path),
    write: (path, bytes) => draft.set(path, bytes),
    async append(path, lines) {
      const old = await folder.read(path) ?? new Uint8Array();
      const whole = old.subarray(0, old.lastIndexOf(0x0a) + 1);
      draft.set(path, joinBytes([whole, encode(`${lines.join("\n")}\n`)]));
    },
    remove: (path) => draft.set(path, undefined),
    locked: (_, work) => work(),
    notes: base.notes,
    history: base.history && {
      list: base.history.list,
      keys: base.history.keys,
      textsUnder: base.history.textsUnder,
      eraseSession: () => [],
      keep() {},
      erase() {},
      rewrite() {},
      afterErasure() {},
      moveTo() {},
    },
  };
  return folder;
}

/** A vault that can be merged into without any of its files changing. */
export function dryVault(vault: Vault): Vault {
  const drafts = new Map<string, Draft>();
  return {
    expiry: vault.expiry,
    projects: () => {
      const written = [...drafts].filter(([, draft]) => draft.has("project.json"));
      return [...new Set([...vault.projects(), ...written.map(([id]) => id)])].sort();
    },
    folder(owner) {
      const draft = drafts.get(owner) ?? new Map();
      drafts.set(owner, draft);
      const base = vault.folder(owner);
      return drafted(
        { ...base, notes: base.notes && { read: base.notes.read, write() {} } },
        draft,
      );
    },
    linking: (work) => work(),
  };
}
