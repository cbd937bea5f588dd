/** A vault in memory, which can crash between two writes, be copied, and be put back. */
import { GLOBAL } from "../../src/home/layout.ts";
import {
  type Expiry,
  type Folder,
  type Notes,
  refusal,
  type Vault,
} from "../../src/sync/merge/vault.ts";
import { encode, joinBytes } from "../../src/system/text.ts";
import { recordId } from "../../src/vault/records/record.ts";
import { tombstoneName } from "../../src/vault/tombstones.ts";

/** Ends a step early, as a killed process or a dead line would. */
export class Interruption extends Error {}

const stamps = new WeakMap<Uint8Array, string>();
let lastStamp = 0;

/** Files are never changed in place, so each array is one state of one file. */
function stampOf(bytes: Uint8Array | undefined): string {
  if (bytes && !stamps.has(bytes)) stamps.set(bytes, String(++lastStamp));
  return bytes ? stamps.get(bytes) ?? "" : "";
}

type Files = Map<string, Uint8Array>;

export class Disk implements Vault {
  /** Each owner's files. */
  owners = new Map<string, Files>();
  /** The earlier versions of each owner's records, by their tombstones' names. */
  histories = new Map<string, Map<string, Uint8Array[]>>();
  /** Every record's text that has ever been among its files. */
  seen = new Set<Uint8Array>();
  /** For a git remote: every file of every commit that its branch reaches. */
  committed = new Set<Uint8Array>();
  notes = new Map<string, Notes>();
  expiry?: Expiry;
  /** How many more writes succeed. */
  writesLeft = Infinity;
  /** An owner whose records folder cannot be read. */
  unreadable?: string;
  /** What a write does to the bytes, and whether replaced versions are kept. Faults change these. */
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

  keep(owner: string, key: string, ...versions: Uint8Array[]): void {
    this.history(owner).set(key, [...this.history(owner).get(key) ?? [], ...versions]);
  }

  put(owner: string, path: string, bytes: Uint8Array): void {
    this.files(owner).set(path, bytes);
    if (path.startsWith("records/")) this.seen.add(bytes);
  }

  /** Changes with any of an owner's files. */
  fingerprintOf(owner: string): string {
    return [...this.files(owner)].map(([path, bytes]) => path + stampOf(bytes)).join();
  }

  copy(): Disk {
    const copy = new Disk(this.name, this.hasHistory);
    copy.become(this);
    return copy;
  }

  become(other: Disk): void {
    this.owners = new Map([...other.owners].map(([owner, files]) => [owner, new Map(files)]));
    this.histories = new Map([...other.histories].map(([owner, all]) => [owner, new Map(all)]));
    this.seen = new Set(other.seen);
    this.committed = new Set(other.committed);
    this.notes = new Map(other.notes);
  }

  projects(): string[] {
    return [...this.owners].flatMap(([id, files]) => id !== GLOBAL && files.size ? id : []).sort();
  }

  linking<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  folder(owner: string): Folder {
    const files = this.files(owner);
    const isShut = (path: string): boolean => this.unreadable === owner && /^records\//.test(path);
    const change = (path: string): void => {
      if (isShut(path)) throw refusal("permission is denied");
      if (--this.writesLeft < 0) throw new Interruption();
    };
    const history: Folder["history"] = {
      list: (address) => this.history(owner).get(tombstoneName(recordId(address))) ?? [],
      keep: (address) => {
        change("");
        const bytes = files.get(`records/${address.kind}/${address.slug}.md`);
        if (bytes && this.keepsVersions) this.keep(owner, tombstoneName(recordId(address)), bytes);
      },
      keys: () => [...this.history(owner).keys()],
      textsUnder: (key) => this.history(owner).get(key) ?? [],
      erase: (key, isErased) => {
        change("");
        this.history(owner).set(
          key,
          this.history(owner).get(key)?.filter((bytes) => !isErased(bytes)) ?? [],
        );
      },
      rewrite: (key, rewrite) => {
        change("");
        this.history(owner).set(key, this.history(owner).get(key)?.map(rewrite) ?? []);
      },
      eraseSession: () => [],
      afterErasure: () => change(""),
      moveTo: (into) => {
        change("");
        for (const [key, versions] of this.history(owner)) this.keep(into, key, ...versions);
        this.histories.delete(owner);
      },
    };
    return {
      list: () => ({
        paths: [...files.keys()].filter((path) => !isShut(path)),
        leftBehind: isShut("records/") ? [{ path: "records/", problem: "it cannot be read" }] : [],
      }),
      stamp: (path) => stampOf(files.get(path)),
      read: (path) => Promise.resolve(files.get(path)),
      write: (path, bytes) => {
        change(path);
        this.put(owner, path, this.transform(bytes));
      },
      append: (path, lines) => {
        change(path);
        files.set(
          path,
          joinBytes([files.get(path) ?? encode(""), encode(`${lines.join("\n")}\n`)]),
        );
        return Promise.resolve();
      },
      remove: (path) => {
        change(path);
        files.delete(path);
      },
      locked: (_, work) => work(),
      notes: {
        read: () => this.notes.get(owner) ?? {},
        write: (notes) => this.notes.set(owner, { ...notes }),
      },
      history: this.hasHistory ? history : undefined,
    };
  }
}
