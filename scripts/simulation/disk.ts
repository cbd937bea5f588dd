/** An in-memory vault for the sync simulation. It can crash between writes, and be backed up. */
import { GLOBAL } from "../../src/home/layout.ts";
import {
  type Expiry,
  fileRefusal,
  type MetadataByPath,
  type OwnerFolder,
  type Vault,
} from "../../src/sync/merge/vault.ts";
import { encode, joinBytes } from "../../src/system/text.ts";
import { recordId } from "../../src/vault/records/record.ts";
import { hashedRecordKey } from "../../src/vault/tombstones.ts";

/** Thrown to abort a step, simulating a killed process or a dropped connection. */
export class Interruption extends Error {}

const stamps = new WeakMap<Uint8Array, string>();
let lastStamp = 0;

/** Returns a unique stamp for a file's content. Arrays are never mutated, so identity is enough. */
function stampOf(bytes: Uint8Array | undefined): string {
  if (bytes && !stamps.has(bytes)) stamps.set(bytes, String(++lastStamp));
  return bytes ? stamps.get(bytes) ?? "" : "";
}

type Files = Map<string, Uint8Array>;

export class Disk implements Vault {
  /** The files of each owner (a project id, or `GLOBAL`), by path. */
  owners = new Map<string, Files>();
  /** The earlier versions of each owner's records, keyed by the record's tombstone name. */
  histories = new Map<string, Map<string, Uint8Array[]>>();
  /** Every record text that has ever been stored on this disk. */
  seenRecords = new Set<Uint8Array>();
  /** For a git remote: the content of every file in every commit reachable from its branch. */
  committed = new Set<Uint8Array>();
  notes = new Map<string, MetadataByPath>();
  expiry?: Expiry;
  /** How many more writes succeed before a simulated crash. */
  writesLeft = Infinity;
  /** An owner whose records folder cannot be read. */
  unreadableOwner?: string;
  /**
   * Applied to the bytes of each write. Only an injected fault changes this and `keepsVersions`.
   */
  transform = (bytes: Uint8Array): Uint8Array => bytes;
  keepsVersions = true;

  constructor(readonly name: string, private readonly hasHistory = true) {}

  files(owner: string): Files {
    return this.owners.get(owner) ?? this.owners.set(owner, new Map()).get(owner) as Files;
  }

  history(owner: string): Map<string, Uint8Array[]> {
    if (!this.histories.has(owner)) this.histories.set(owner, new Map());
    return this.histories.get(owner) as Map<string, Uint8Array[]>;
  }

  /** Appends versions to a record's history. */
  addToHistory(owner: string, key: string, ...versions: Uint8Array[]): void {
    this.history(owner).set(key, [...this.history(owner).get(key) ?? [], ...versions]);
  }

  /** Stores a file directly, bypassing the simulated crashes and faults. */
  put(owner: string, path: string, bytes: Uint8Array): void {
    this.files(owner).set(path, bytes);
    if (path.startsWith("records/")) this.seenRecords.add(bytes);
  }

  /** Returns a string that changes whenever any of the owner's files changes. */
  fingerprintOf(owner: string): string {
    return [...this.files(owner)].map(([path, bytes]) => path + stampOf(bytes)).join();
  }

  copy(): Disk {
    const copy = new Disk(this.name, this.hasHistory);
    copy.copyFrom(this);
    return copy;
  }

  /** Replaces this disk's contents with a copy of the other disk's. */
  copyFrom(other: Disk): void {
    this.owners = new Map([...other.owners].map(([owner, files]) => [owner, new Map(files)]));
    this.histories = new Map(
      [...other.histories].map(([owner, ownerHistory]) => [owner, new Map(ownerHistory)]),
    );
    this.seenRecords = new Set(other.seenRecords);
    this.committed = new Set(other.committed);
    this.notes = new Map(other.notes);
  }

  projects(): string[] {
    return [...this.owners].flatMap(([id, files]) => id !== GLOBAL && files.size ? id : []).sort();
  }

  withLinkLock<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  folder(owner: string): OwnerFolder {
    const files = this.files(owner);
    const isUnreadable = (path: string): boolean =>
      this.unreadableOwner === owner && /^records\//.test(path);
    const beforeWrite = (path: string): void => {
      if (isUnreadable(path)) throw fileRefusal("permission is denied");
      if (--this.writesLeft < 0) throw new Interruption();
    };
    const history: OwnerFolder["history"] = {
      list: (address) => this.history(owner).get(hashedRecordKey(recordId(address))) ?? [],
      keep: (address) => {
        beforeWrite("");
        const bytes = files.get(`records/${address.kind}/${address.slug}.md`);
        if (bytes && this.keepsVersions) {
          this.addToHistory(owner, hashedRecordKey(recordId(address)), bytes);
        }
      },
      keys: () => [...this.history(owner).keys()],
      textsUnder: (key) => this.history(owner).get(key) ?? [],
      erase: (key, isErased) => {
        beforeWrite("");
        this.history(owner).set(
          key,
          this.history(owner).get(key)?.filter((bytes) => !isErased(bytes)) ?? [],
        );
      },
      rewrite: (key, rewrite) => {
        beforeWrite("");
        this.history(owner).set(key, this.history(owner).get(key)?.map(rewrite) ?? []);
      },
      eraseSession: () => [],
      afterErasure: () => beforeWrite(""),
      moveTo: (into) => {
        beforeWrite("");
        for (const [key, versions] of this.history(owner)) {
          this.addToHistory(into, key, ...versions);
        }
        this.histories.delete(owner);
      },
    };
    return {
      list: () => ({
        paths: [...files.keys()].filter((path) => !isUnreadable(path)),
        leftBehind: isUnreadable("records/")
          ? [{ path: "records/", problem: "it cannot be read" }]
          : [],
      }),
      stamp: (path) => stampOf(files.get(path)),
      read: (path) => Promise.resolve(files.get(path)),
      write: (path, bytes) => {
        beforeWrite(path);
        this.put(owner, path, this.transform(bytes));
      },
      append: (path, lines) => {
        beforeWrite(path);
        files.set(
          path,
          joinBytes([files.get(path) ?? encode(""), encode(`${lines.join("\n")}\n`)]),
        );
        return Promise.resolve();
      },
      remove: (path) => {
        beforeWrite(path);
        files.delete(path);
      },
      locked: (_, work) => work(),
      metadataCache: {
        read: () => this.notes.get(owner) ?? {},
        write: (notes) => this.notes.set(owner, { ...notes }),
      },
      history: this.hasHistory ? history : undefined,
    };
  }
}
