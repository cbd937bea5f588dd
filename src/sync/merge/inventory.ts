/** What one owner's folder holds and can give, with its lineage brought up to date. */
import { ownerFolder } from "../../home/layout.ts";
import { type Deadline, isPast, NO_DEADLINE } from "../../system/deadline.ts";
import { Failure } from "../../system/errors.ts";
import { UNSETTLED } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
import {
  afterPurge,
  fateOf,
  isEmpty,
  type Lineage,
  LINEAGE_FILE,
  type Lineages,
  NO_LINEAGE,
  parseLineages,
  serialiseLineages,
  sorted,
  statesErasure,
  versionOf,
  versionsThatAre,
  withFate,
  withPurged,
} from "../../vault/lineage.ts";
import { tombstoneName } from "../../vault/tombstones.ts";
import { classify, isLinePath, type VaultFile } from "./files.ts";
import {
  type EarlierVersions,
  type Folder,
  type Note,
  type Notes,
  refusal,
  type Vault,
} from "./vault.ts";
import { linesToBytes, missingLines, nextLines, wholeLines } from "./lines.ts";
import { observe, vouchedFor } from "./record.ts";
import { noteOnLines, noteOnRecord, PURGE_RANK } from "./file_metadata.ts";
import { orLeftBehind, type Outcome } from "./outcome.ts";
import { type Audience, isPersonalNote, withoutPersonalVersions } from "./personal.ts";
import { attributed } from "./signing.ts";

/** Something that a side can give: a record with its lineage, a purge, or a file of lines. */
export interface Item extends Pick<Note, "key" | "rank" | "size" | "at"> {
  path?: string;
  /** Equal on two sides exactly when they have nothing to trade of it. */
  print: string;
}

/** An item on its way. */
export interface Parcel {
  key: string;
  path?: string;
  bytes?: Uint8Array;
  lineage?: Lineage;
}

export interface OpenOptions {
  sessions: boolean;
  outcome: Outcome;
  deadline?: Deadline;
  /** For a move inside one vault: damaged and expired files go along too. */
  everything?: boolean;
  earlier?: EarlierVersions;
  /** Without it, the other side is the same person. */
  audience?: Audience;
  /** The name for this side's own sessions, when they go to other people. */
  author?: string;
  /** Versions that a teammate has had since before records were personal. */
  sharedBefore?: string[];
}

const UNNAMED = "someone who has set no name";

type RecordFile = Extract<VaultFile, { type: "record" }>;

export class Inventory {
  protected lineages: Lineages = new Map();
  private lineagesChanged = false;
  private notes: Notes = {};
  private notesChanged = false;
  /** The path of each record and file of lines, by its key. */
  protected readonly paths = new Map<string, string>();
  protected readonly tombstones = new Set<string>();
  /** Every session and log, whether or not it takes part. An erasure reaches them all. */
  protected linePaths: string[] = [];
  /** Keys whose files cannot be read, and folders that cannot be listed. */
  private readonly blocked = new Set<string>();
  private unlisted: string[] = [];

  constructor(
    protected readonly vault: Vault,
    readonly owner: string,
    readonly folder: Folder,
    protected readonly options: OpenOptions,
  ) {}

  /** Notices what has changed in the folder since its lineage was last saved. */
  async open(): Promise<void> {
    const { paths, leftBehind } = this.folder.list();
    for (const { path, problem } of leftBehind) this.leaveBehind(path, problem);
    this.unlisted = leftBehind.map(({ path }) => path.replace(/\/?$/, "/"));
    this.lineages = parseLineages(await this.folder.read(LINEAGE_FILE));
    const known = this.folder.notes?.read() ?? {};
    const files = paths.sort().map((path) => ({ path, file: classify(this.owner, path) }));
    for (const { path, file } of files) {
      if (file?.type === "tombstone") this.tombstones.add(file.key);
      else if (file && isLinePath(path)) this.linePaths.push(path);
      else if (!file && /^records\/.*\.md$/is.test(path) && !this.options.everything) {
        this.leaveBehind(
          path,
          "only records/<kind>/<name>.md travels, without : or \\ in its name",
        );
      }
      const note = known[path];
      // A note that 0.2.0 made does not say whether its record is personal.
      if (note && (file?.type !== "record" || note.sharing || note.problem)) {
        this.notes[path] = note;
      }
    }
    this.notesChanged = Object.keys(known).length !== Object.keys(this.notes).length;
    for (const { path, file } of files) {
      if (file?.type === "record") await this.guarded(path, () => this.scanRecord(path, file));
      else if (file?.type === "log" || (file?.type === "session" && this.options.sessions)) {
        await this.guarded(path, () => this.scanLines(path));
      }
    }
    this.noteEarlierReleases();
    if (this.options.audience === "team") this.noteSharing();
  }

  /** Notes in the outcome which records are withheld now. */
  notePersonal(): void {
    this.options.outcome.personal[this.owner] = [...this.paths.keys()].filter((key) =>
      this.withholds(key)
    );
  }

  /** Whether the record under a key is personal, and the other side is not the same person. */
  withholds(key: string): boolean {
    const note = this.noteOf(key);
    const { audience = "self" } = this.options;
    return audience !== "self" && !!note && isPersonalNote(note, this.lineageOf(key));
  }

  /** The versions of the records that are withheld only because of their kind. */
  versionsPersonalByKind(): string[] {
    return [...this.paths.keys()]
      .filter((key) => this.withholds(key) && this.noteOf(key)?.sharing === "personal by kind")
      .flatMap((key) => Object.keys(this.lineageOf(key).versions));
  }

  /** Notes that other people have the record under a key. */
  protected markShared(key: string): void {
    const { sharing, identity: shared } = this.noteOf(key) ?? {};
    const lineage = this.lineageOf(key);
    if (sharing?.endsWith("by kind") && lineage.shared !== shared) {
      this.setLineage(key, { ...lineage, shared });
    }
  }

  private noteSharing(): void {
    const sharedBefore = new Set(this.options.sharedBefore);
    for (const key of this.paths.keys()) {
      const isKnown = (): boolean =>
        Object.keys(this.lineageOf(key).versions).some((version) => sharedBefore.has(version));
      if (!this.withholds(key) || isKnown()) this.markShared(key);
    }
  }

  /** What the other side may know of a record's versions. */
  private toldLineage(key: string): Lineage {
    const lineage = this.lineageOf(key);
    return this.withholds(key)
      ? withoutPersonalVersions(lineage)
      : { ...vouchedFor(lineage, this.noteOf(key)?.version), shared: undefined };
  }

  save(): void {
    if (this.lineagesChanged) this.folder.write(LINEAGE_FILE, serialiseLineages(this.lineages));
    if (this.notesChanged) this.folder.notes?.write(this.notes);
    this.lineagesChanged = this.notesChanged = false;
  }

  lineageOf(key: string): Lineage {
    return this.lineages.get(key) ?? NO_LINEAGE;
  }

  /** What is known of the file under a key, if there is one that may travel. */
  noteOf(key: string): Note | undefined {
    const note = this.notes[this.paths.get(key) ?? ""];
    return note && !this.isDamaged(note) && !this.blocked.has(key) ? note : undefined;
  }

  item(key: string): Item | undefined {
    if (this.paths.has(key) && !this.noteOf(key)) return undefined;
    const note = this.withholds(key) ? undefined : this.noteOf(key);
    const path = note && this.paths.get(key);
    const { rank = PURGE_RANK, size = 0, at, version } = note ?? {};
    if (isLinePath(key)) {
      return version && version !== "0.0"
        ? { key, path, rank, size, at, print: version }
        : undefined;
    }
    const lineage = sorted(this.toldLineage(key));
    const hasNews = statesErasure(lineage) || versionsThatAre(lineage, "removed").length > 0;
    if (!note && !hasNews) return undefined;
    const { versions, purged, redacted } = lineage;
    const print = checksum(JSON.stringify([version, versions, purged, redacted]));
    return { key, path, rank, size, at, print: print.slice(0, 12) };
  }

  items(): Item[] {
    const keys = new Set([...this.paths.keys(), ...this.lineages.keys()]);
    return [...keys].flatMap((key) => this.item(key) ?? []);
  }

  /** An item for another side. Of lines, it gets those after its print, as many as fit in `room`. */
  give(key: string, theirs?: string, room = Infinity): Promise<Parcel | undefined> {
    const path = this.paths.get(key);
    return this.guarded(path ?? key, async () => {
      if (isLinePath(key)) {
        if (!path) return undefined;
        const all = missingLines([], wholeLines(await this.folder.read(path)));
        const lines = nextLines(all, theirs, room);
        const { audience = "self", author = UNNAMED } = this.options;
        return {
          key,
          path,
          bytes: linesToBytes(audience === "self" ? lines : attributed(lines, author)),
        };
      }
      const stored = path ? await this.look(path) : undefined;
      if (!this.item(key)) return undefined;
      const bytes = this.withholds(key) ? undefined : stored;
      return { key, path: bytes && path, bytes, lineage: this.toldLineage(key) };
    });
  }

  /** Runs work on one file. If that file is at fault, it is named, and the rest goes on. */
  protected async guarded<T>(path: string, work: () => Promise<T>): Promise<T | undefined> {
    if (this.unlisted.some((folder) => `/${path}/`.startsWith(folder.replace(/^\/?/, "/")))) {
      return undefined;
    }
    return await orLeftBehind(this.options.outcome, this.whole(path), work);
  }

  protected whole(path: string): string {
    return `${ownerFolder(this.owner)}/${path}`;
  }

  private leaveBehind(path: string, problem: string): void {
    this.options.outcome.leftBehind.push({ path: this.whole(path), problem });
  }

  protected isDamaged({ problem }: Note): boolean {
    return problem !== undefined && !this.options.everything;
  }

  protected setLineage(key: string, lineage: Lineage): void {
    const before = this.lineageOf(key);
    if (lineage === before) return;
    this.lineagesChanged ||= JSON.stringify(sorted(lineage)) !== JSON.stringify(sorted(before));
    if (isEmpty(lineage)) this.lineages.delete(key);
    else this.lineages.set(key, lineage);
  }

  protected setNote(path: string, note: Note): void {
    this.paths.set(note.key, path);
    this.notesChanged ||= this.notes[path] !== note;
    this.notes[path] = note;
  }

  protected dropFile(key: string, path: string): void {
    this.paths.delete(key);
    delete this.notes[path];
    this.notesChanged = true;
  }

  /** The note on a file that need not be read again. A first reading may take several calls. */
  private currentNote(path: string): Note | undefined {
    const note = this.notes[path];
    if (note && note.stamp !== UNSETTLED && note.stamp === this.folder.stamp(path)) return note;
    if (!isPast(this.options.deadline ?? NO_DEADLINE)) return undefined;
    this.save();
    throw new Failure("BUSY", "There was no time to read every changed file");
  }

  private async scanRecord(path: string, { id }: RecordFile): Promise<void> {
    const note = this.currentNote(path);
    const key = note?.key ?? tombstoneName(id);
    this.paths.set(key, path);
    this.blocked.add(key);
    if (!note || fateOf(this.lineageOf(key), note.version) !== "live") await this.look(path);
    this.blocked.delete(key);
    const now = this.notes[path];
    if (now?.problem && this.isDamaged(now)) this.leaveBehind(path, now.problem);
  }

  private async scanLines(path: string): Promise<void> {
    const stamp = this.folder.stamp(path);
    const note = this.currentNote(path) ??
      noteOnLines(path, await this.folder.read(path) ?? new Uint8Array(), stamp);
    this.setNote(path, note);
  }

  protected recordAt(path: string): RecordFile {
    const file = classify(this.owner, path);
    if (file?.type !== "record") throw refusal("it is not a vault file");
    return file;
  }

  /** Reads a record's file, and brings its note and its lineage up to date. */
  protected async look(path: string): Promise<Uint8Array | undefined> {
    const { id, address } = this.recordAt(path);
    const stamp = this.folder.stamp(path);
    const bytes = await this.folder.read(path);
    const known = this.notes[path];
    if (!bytes) {
      if (known) this.dropFile(tombstoneName(id), path);
      return undefined;
    }
    const note = known?.version === versionOf(bytes)
      ? known.stamp === stamp ? known : { ...known, stamp }
      : await noteOnRecord(address, bytes, stamp);
    this.setNote(path, note);
    if (this.isDamaged(note)) {
      // It replaces nothing and stays here, but whatever mends it replaces it.
      const lineage = this.lineageOf(note.key);
      if (!fateOf(lineage, note.version)) {
        this.setLineage(note.key, withFate(lineage, "live", [note.version]));
      }
      return bytes;
    }
    const earlier = (): string[] => this.folder.history?.list(address).map(versionOf) ?? [];
    this.setLineage(note.key, observe({ bytes, lineage: this.lineageOf(note.key) }, earlier));
    return bytes;
  }

  /** Fills in what a release that keeps no lineage has done: its bare tombstones, and its edits. */
  private noteEarlierReleases(): void {
    for (const key of this.tombstones) {
      const lineage = this.lineageOf(key);
      // After one purge, a bare tombstone may be a late echo of it, and must not kill a new save.
      if (lineage.purged.length > 0 || this.paths.has(key)) continue;
      this.setLineage(key, afterPurge(lineage, []));
    }
    for (const { key, version, updated } of this.options.earlier ?? []) {
      const lineage = this.lineageOf(key);
      const note = this.noteOf(key);
      if (fateOf(lineage, version)) continue;
      // A file that is older than what came before it is from a backup, and has replaced nothing.
      if (note && (note.updated ?? "") >= updated) {
        this.setLineage(key, withFate(lineage, "replaced", [version]));
      } else if (this.tombstones.has(key) && !this.paths.has(key)) {
        this.setLineage(key, withPurged(lineage, [version]));
      }
    }
  }
}
