/**
 * The in-memory state of one owner's folder during a merge: its files, their metadata and its
 * lineages.
 */
import { ownerFolder } from "../../home/layout.ts";
import type { Deadline } from "../../system/deadline.ts";
import {
  canonicalLineage,
  isEmptyLineage,
  type Lineage,
  LINEAGE_FILE,
  type Lineages,
  NO_LINEAGE,
  parseLineages,
  serialiseLineages,
  versionOf,
  versionStateOf,
  withVersionState,
} from "../../vault/lineage.ts";
import { hashedRecordKey } from "../../vault/tombstones.ts";
import { recordMetadata } from "./file_metadata.ts";
import { classifyPath, type VaultFile } from "./files.ts";
import { type MergeOutcome, orLeftBehind } from "./outcome.ts";
import { updateLineageFromFile } from "./record.ts";
import {
  type EarlierVersions,
  type FileMetadata,
  fileRefusal,
  type MetadataByPath,
  type OwnerFolder,
  type Vault,
} from "./vault.ts";

/**
 * Who the other side is. `unknown` is a whole-vault remote or bundle that is used for one project:
 * it gets no personal records, and holding a record does not prove that other people have the
 * record.
 */
export type Audience = "self" | "team" | "unknown";

export interface OpenOptions {
  /** Whether sessions take part. */
  sessions: boolean;
  /** Collects the changes and problems of the merge. */
  outcome: MergeOutcome;
  deadline?: Deadline;
  /** For a move inside one vault: damaged and expired files are moved too. */
  includesDamagedAndExpired?: boolean;
  /** See `migrations/missing_lineage.ts`. */
  earlier?: EarlierVersions;
  /** The default is `self`: the other side belongs to the same person. */
  audience?: Audience;
  /** The author to name in this side's own sessions when they go to other people. */
  author?: string;
  /** See `migrations/shared_personal_records.ts`. */
  sharedBefore?: string[];
}

export type RecordFile = Extract<VaultFile, { type: "record" }>;

/**
 * Everything is looked up by key. A record's key is the name that its tombstone would have, and the
 * key of a session or a log is its path. `scanFolder` fills a new state, and `save` writes it back.
 */
export class FolderState {
  lineages: Lineages = new Map();
  /** The path of each record, session and log that takes part, by key. */
  readonly paths = new Map<string, string>();
  /** The keys that have a tombstone file. */
  readonly tombstones = new Set<string>();
  /**
   * Every session and log, whether or not it takes part, because an erasure applies to them all.
   */
  readonly linePaths: string[] = [];
  /** The keys whose files could not be read. */
  readonly unreadableKeys = new Set<string>();
  /** The subfolders that could not be listed, each with a final slash. */
  readonly unlistedFolders: string[] = [];
  private readonly metadataByPath: MetadataByPath = {};
  private lineagesChanged = false;
  private metadataChanged = false;

  constructor(
    readonly vault: Vault,
    readonly owner: string,
    readonly folder: OwnerFolder,
    readonly options: OpenOptions,
  ) {}

  /**
   * Reads the saved lineages, and the cached metadata of these files. Other cached metadata is
   * dropped.
   */
  async load(files: { path: string; file?: VaultFile }[]): Promise<void> {
    this.lineages = parseLineages(await this.folder.read(LINEAGE_FILE));
    const saved = this.folder.metadataCache?.read() ?? {};
    for (const { path } of files) {
      const metadata = saved[path];
      if (metadata) this.metadataByPath[path] = metadata;
    }
    this.metadataChanged = Object.keys(saved).length !== Object.keys(this.metadataByPath).length;
  }

  save(): void {
    if (this.lineagesChanged) this.folder.write(LINEAGE_FILE, serialiseLineages(this.lineages));
    if (this.metadataChanged) this.folder.metadataCache?.write(this.metadataByPath);
    this.lineagesChanged = this.metadataChanged = false;
  }

  lineageOf(key: string): Lineage {
    return this.lineages.get(key) ?? NO_LINEAGE;
  }

  setLineage(key: string, lineage: Lineage): void {
    const before = this.lineageOf(key);
    if (lineage === before) return;
    this.lineagesChanged ||=
      JSON.stringify(canonicalLineage(lineage)) !== JSON.stringify(canonicalLineage(before));
    if (isEmptyLineage(lineage)) this.lineages.delete(key);
    else this.lineages.set(key, lineage);
  }

  /**
   * Returns the metadata of the file under a key, unless the file is missing, damaged or
   * unreadable.
   */
  metadataOf(key: string): FileMetadata | undefined {
    const metadata = this.metadataByPath[this.paths.get(key) ?? ""];
    return metadata && !this.isDamaged(metadata) && !this.unreadableKeys.has(key)
      ? metadata
      : undefined;
  }

  /**
   * Returns the last known metadata of a path, even if the file is damaged or has changed since.
   */
  lastMetadataAt(path: string): FileMetadata | undefined {
    return this.metadataByPath[path];
  }

  setMetadata(path: string, metadata: FileMetadata): void {
    this.paths.set(metadata.key, path);
    this.metadataChanged ||= this.metadataByPath[path] !== metadata;
    this.metadataByPath[path] = metadata;
  }

  /** Forgets a file that no longer exists. Its lineage stays. */
  dropFile(key: string, path: string): void {
    this.paths.delete(key);
    delete this.metadataByPath[path];
    this.metadataChanged = true;
  }

  isDamaged({ problem }: FileMetadata): boolean {
    return problem !== undefined && !this.options.includesDamagedAndExpired;
  }

  recordAt(path: string): RecordFile {
    const file = classifyPath(this.owner, path);
    if (file?.type !== "record") throw fileRefusal("it is not a vault file");
    return file;
  }

  /** Reads a record's file, and updates its metadata and its lineage. */
  async readRecord(path: string): Promise<Uint8Array | undefined> {
    const { id, address } = this.recordAt(path);
    const stamp = this.folder.stamp(path);
    const bytes = await this.folder.read(path);
    const cached = this.metadataByPath[path];
    if (!bytes) {
      if (cached) this.dropFile(hashedRecordKey(id), path);
      return undefined;
    }
    const metadata = cached?.version === versionOf(bytes)
      ? cached.stamp === stamp ? cached : { ...cached, stamp }
      : await recordMetadata(address, bytes, stamp);
    this.setMetadata(path, metadata);
    const lineage = this.lineageOf(metadata.key);
    if (!this.isDamaged(metadata)) {
      const history = (): string[] => this.folder.history?.list(address).map(versionOf) ?? [];
      this.setLineage(metadata.key, updateLineageFromFile({ bytes, lineage }, history));
    } else if (!versionStateOf(lineage, metadata.version)) {
      // A damaged version replaces nothing. It is marked live so that its repair will replace it.
      this.setLineage(metadata.key, withVersionState(lineage, "live", [metadata.version]));
    }
    return bytes;
  }

  /** Runs work on one file. If the file is refused, it is reported and the result is undefined. */
  async tryOnFile<T>(path: string, work: () => Promise<T>): Promise<T | undefined> {
    const isUnlisted = (folder: string): boolean =>
      `/${path}/`.startsWith(folder.replace(/^\/?/, "/"));
    if (this.unlistedFolders.some(isUnlisted)) return undefined;
    return await orLeftBehind(this.options.outcome, this.pathInVault(path), work);
  }

  /** Reports a file that cannot be synced. */
  leaveBehind(path: string, problem: string): void {
    this.options.outcome.leftBehind.push({ path: this.pathInVault(path), problem });
  }

  pathInVault(path: string): string {
    return `${ownerFolder(this.owner)}/${path}`;
  }
}
