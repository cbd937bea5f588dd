/**
 * The interface through which a merge uses a vault: this machine's, a git tree or a simulated
 * vault.
 */
import { Failure } from "../../system/errors.ts";
import { UNSETTLED } from "../../system/files.ts";
import { encode, joinBytes } from "../../system/text.ts";
import type { RecordAddress } from "../../vault/records/record.ts";

/** A file that cannot be synced. It is left unchanged, and the other files are still synced. */
export interface LeftBehind {
  path: string;
  problem: string;
}

/** Cached facts about a file. They are valid while the file's stamp is unchanged. */
export interface FileMetadata {
  stamp: string;
  /** A record's lineage key, or the path of a session or a log. */
  key: string;
  /** A record's version, or the fingerprint of a file's lines. */
  version: string;
  /** A record's `updated` field, unparsed. */
  updated?: string;
  /** The sync priority. Higher ranks are sent first. */
  rank: number;
  size: number;
  /** When a scratch record or a session last changed. Nothing else expires. */
  at?: number;
  /** Why the file is damaged, if it is. */
  problem?: string;
  /** For a record: whether its file says that it is shared, or else what its kind implies. */
  sharing?: "shared" | "personal" | "shared by kind" | "personal by kind";
  /** For a record: see `recordIdentityOf`. */
  identity?: string;
}

/** File metadata by path. */
export type MetadataByPath = Record<string, FileMetadata>;

/**
 * One owner's files, by path inside the owner's folder. Using an unusable file throws `REFUSED`.
 */
export interface OwnerFolder {
  list(): { paths: string[]; leftBehind: LeftBehind[] };
  /** Changes whenever the file does. */
  stamp(path: string): string;
  read(path: string): Promise<Uint8Array | undefined>;
  write(path: string, bytes: Uint8Array): void;
  append(path: string, lines: string[]): Promise<void>;
  remove(path: string): void;
  /**
   * Runs `work` under the lock that this file's other writers take. Records and the lineage file
   * share a lock.
   */
  locked<T>(path: string, work: () => Promise<T>): Promise<T>;
  metadataCache?: { read(): MetadataByPath; write(metadata: MetadataByPath): void };
  /** The earlier versions of the folder's records. Absent for a git tree. */
  history?: {
    list(address: RecordAddress): Uint8Array[];
    /** Saves a record's file to its history, just before the file is replaced or removed. */
    keep(address: RecordAddress, action: "replaced" | "removed"): void;
    /** Returns the lineage keys that have earlier versions. */
    keys(): string[];
    /** The text of every earlier version under a lineage's key. */
    textsUnder(key: string): Uint8Array[];
    erase(key: string, isErased: (bytes: Uint8Array) => boolean): void;
    rewrite(key: string, change: (bytes: Uint8Array) => Uint8Array): void;
    /**
     * Erases a purged session, and returns the sessions to purge with it. The caller holds its
     * lock.
     */
    eraseSession(name: string): string[];
    /** Drops whatever was derived from text that has just been erased. */
    afterErasure(of: "records" | "sessions"): void;
    moveTo(owner: string): void;
  };
}

/** Cutoff times. A side's scratch records and sessions that last changed earlier have expired. */
export interface Expiry {
  scratch: number;
  session: number;
}

export interface Vault {
  /** The ids of its projects, linked ones included. */
  projects(): string[];
  folder(owner: string): OwnerFolder;
  /** Runs `work` under the lock for moving files between projects. */
  withLinkLock<T>(work: () => Promise<T>): Promise<T>;
  expiry?: Expiry;
}

/**
 * Versions that a side had, or had seen replaced, before it kept a lineage of them. `key` is the
 * name of the record's tombstone.
 */
export type EarlierVersions = { key: string; version: string; updated: string }[];

export const SYMLINK_PROBLEM = "it is a link, or lies behind one";

export const fileRefusal = (problem: string): Failure => new Failure("REFUSED", problem);

/** Buffered writes: each path's new content, or undefined for a removed file. */
export type PendingWrites = Map<string, Uint8Array | undefined>;

/**
 * Wraps a folder so that writes go only into `pendingWrites`, for a dry run or for the next commit.
 */
export function withBufferedWrites(
  base: Pick<OwnerFolder, "list" | "stamp" | "read" | "metadataCache" | "history">,
  pendingWrites: PendingWrites,
): OwnerFolder {
  const folder: OwnerFolder = {
    list() {
      const { paths, leftBehind } = base.list();
      const written = [...pendingWrites].flatMap(([path, bytes]) => bytes ? path : []);
      return {
        paths: [...paths.filter((path) => !pendingWrites.has(path)), ...written],
        leftBehind,
      };
    },
    stamp: (path) => pendingWrites.has(path) ? UNSETTLED : base.stamp(path),
    read: (path) =>
      pendingWrites.has(path) ? Promise.resolve(pendingWrites.get(path)) : base.read(path),
    write: (path, bytes) => pendingWrites.set(path, bytes),
    async append(path, lines) {
      const old = await folder.read(path) ?? new Uint8Array();
      const completeLines = old.subarray(0, old.lastIndexOf(0x0a) + 1);
      pendingWrites.set(path, joinBytes([completeLines, encode(`${lines.join("\n")}\n`)]));
    },
    remove: (path) => pendingWrites.set(path, undefined),
    locked: (_, work) => work(),
    metadataCache: base.metadataCache,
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

/** Wraps a vault so that a merge changes none of its files. */
export function dryRunVault(vault: Vault): Vault {
  const writesByOwner = new Map<string, PendingWrites>();
  return {
    expiry: vault.expiry,
    projects: () => {
      const written = [...writesByOwner].filter(([, pendingWrites]) =>
        pendingWrites.has("project.json")
      );
      return [...new Set([...vault.projects(), ...written.map(([id]) => id)])].sort();
    },
    folder(owner) {
      const pendingWrites = writesByOwner.get(owner) ?? new Map();
      writesByOwner.set(owner, pendingWrites);
      const base = vault.folder(owner);
      return withBufferedWrites(
        {
          ...base,
          metadataCache: base.metadataCache && { read: base.metadataCache.read, write() {} },
        },
        pendingWrites,
      );
    },
    withLinkLock: (work) => work(),
  };
}
