/** The base class of `Replica`. It applies purges and redactions, both local and received. */
import { decode, encode } from "../../system/text.ts";
import {
  afterPurge,
  hasErasure,
  isPurged,
  knownVersions,
  type Lineage,
  NO_LINEAGE,
  purgeHashesOf,
  versionOf,
  versionsInState,
  withVersionState,
} from "../../vault/lineage.ts";
import { formerKeys, laterKeys, purgedVersionTest } from "../../vault/lineage_changes.ts";
import { originalsOf } from "../../vault/records/conflicts.ts";
import { hashedRecordKey, TOMBSTONE } from "../../vault/tombstones.ts";
import { isLinePath, tombstoneFile } from "./files.ts";
import { FolderState } from "./folder_state.ts";
import type { Transfer } from "./outgoing.ts";
import { conflictPath, type RecordState } from "./record.ts";
import type { SyncedFileChange } from "./outcome.ts";

export abstract class ErasingReplica extends FolderState {
  /** The paths of sessions and logs by lineage key, built on first use. */
  protected linePathsByKey?: Map<string, string>;

  /** Finishes any purge that was interrupted, or that a restored backup has undone. */
  async finishPurges(): Promise<void> {
    for (const [key, { purged }] of [...this.lineages]) {
      if (purged.length > 0) await this.tryOnFile(tombstoneFile(key), () => this.applyPurge(key));
    }
    await this.eraseInConflictCopies();
  }

  abstract receive(transfer: Transfer): Promise<boolean>;
  protected abstract receiveRecord(transfer: Transfer): Promise<void>;

  /**
   * Applies this side's redaction rules to the file under a key, its history and its conflict
   * copies. `isNewRedaction` means that the lineage has just gained a redaction id.
   */
  protected async redact(key: string, isNewRedaction: boolean): Promise<void> {
    const { redactLines, redactRecordBytes } = await import("../../vault/redact_file.ts");
    const linePath = this.linePathOfKey(key);
    if (linePath) {
      await this.folder.locked(linePath, async () => {
        const removed: string[] = [];
        const text = redactLines(decode(await this.folder.read(linePath) ?? encode("")), removed);
        if (removed.length === 0) return;
        this.folder.write(linePath, encode(text));
        this.reportChange(linePath, "changed");
      });
    }
    const path = this.paths.get(key);
    const bytes = path ? await this.readRecord(path) : undefined;
    const cleaned = bytes && redactRecordBytes(bytes);
    if (bytes && cleaned && cleaned !== bytes && this.metadataOf(key)) {
      const replaced = withVersionState(this.lineageOf(key), "replaced", [versionOf(bytes)]);
      const lineage = {
        ...withVersionState(replaced, "live", [versionOf(cleaned)]),
        signed: undefined,
      };
      await this.receiveRecord({ key, bytes: cleaned, lineage });
    }
    this.folder.history?.rewrite(key, redactRecordBytes);
    const isKnown = linePath || Object.keys(this.lineageOf(key).versions).length > 0;
    if (isKnown && isNewRedaction) this.options.outcome.erased = true;
    if (isKnown && (isNewRedaction || cleaned !== bytes)) {
      this.folder.history?.afterErasure(linePath ? "sessions" : "records");
    }
    if (path) await this.eraseInConflictCopies();
  }

  /**
   * Erases purged versions from the histories of all keys. For example, a version that lost a
   * conflict is purged under the conflict copy's key, but is also in the original record's history.
   */
  erasePurgedFromAllHistories(): void {
    const { history } = this.folder;
    const purged = new Set([...this.lineages.values()].flatMap((lineage) => lineage.purged));
    const isErased = (bytes: Uint8Array): boolean =>
      purgeHashesOf(bytes).some((name) => purged.has(name));
    for (const key of purged.size > 0 ? history?.keys() ?? [] : []) {
      const lineage = this.lineageOf(key);
      const mayHoldPurged = lineage.purged.length > 0 ||
        knownVersions(lineage).some((version) => purged.has(version));
      if (!mayHoldPurged || !history?.textsUnder(key).some(isErased)) continue;
      history.afterErasure("records");
      history.erase(key, isErased);
    }
  }

  protected reportChange(path: string, change: SyncedFileChange["change"]): void {
    this.options.outcome.changes.push({ path: this.pathInVault(path), change });
  }

  /**
   * Deletes the purged record or session under a key. A tombstone exists only while its record has
   * no file.
   */
  protected async applyPurge(key: string): Promise<void> {
    if (this.paths.has(key)) return await this.receiveRecord({ key });
    const session = this.linePathOfKey(key);
    if (session?.startsWith("sessions/")) await this.purgeSession(key, session);
    if (this.tombstones.has(key)) return;
    this.folder.write(tombstoneFile(key), encode(TOMBSTONE));
    this.tombstones.add(key);
    this.reportChange(tombstoneFile(key), "added");
  }

  private async purgeSession(key: string, path: string): Promise<void> {
    this.linePathsByKey?.delete(key);
    const dependents = await this.folder.locked(path, () => {
      const names = this.folder.history?.eraseSession(sessionName(path)) ?? [];
      this.folder.remove(path);
      return Promise.resolve(names);
    });
    this.dropFile(path, path);
    this.folder.history?.afterErasure("sessions");
    this.options.outcome.erased = true;
    this.reportChange(path, "deleted");
    for (const name of dependents) {
      await this.receiveRecord({ key: hashedRecordKey(name), lineage: afterPurge(NO_LINEAGE, []) });
    }
  }

  /** Returns the path of the session or log with this lineage key. */
  private linePathOfKey(key: string): string | undefined {
    this.linePathsByKey ??= new Map(
      this.linePaths.map((path) => [lineageKeyOfLinePath(path), path]),
    );
    return this.linePathsByKey.get(key);
  }

  /**
   * Returns the versions of `texts` that were purged under a related key: the key of the record
   * that `path` is a conflict copy of, or the key of the text's own conflict copy.
   */
  protected purgedViaConflict(path: string, texts: (Uint8Array | undefined)[]): string[] {
    const lineageAt = (id: string): Lineage => this.lineageOf(hashedRecordKey(id));
    const originals = originalsOf(this.recordAt(path).id).map(lineageAt);
    return texts.flatMap((bytes) => {
      if (!bytes) return [];
      const version = versionOf(bytes);
      const copyLineage = lineageAt(this.recordAt(conflictPath(path, bytes)).id);
      const wasPurged = copyLineage.purged.includes(version) ||
        originals.some((original) => isPurged(original, bytes));
      return wasPurged ? version : [];
    });
  }

  /** Applies each record's purges and redactions to its conflict copies. */
  protected async eraseInConflictCopies(): Promise<void> {
    for (const [key, path] of [...this.paths]) {
      if (!/conflict/i.test(path) || isLinePath(path)) continue;
      const originals = originalsOf(this.recordAt(path).id)
        .map((id) => this.lineageOf(hashedRecordKey(id))).filter(hasErasure);
      const redacted = originals.flatMap((original) => original.redacted ?? []);
      if (originals.length > 0) await this.receive({ key, lineage: { ...NO_LINEAGE, redacted } });
    }
  }

  /** Erases the earlier versions that a new purge covers. */
  protected eraseHistory(key: string, before: RecordState, after: Lineage): void {
    const { history } = this.folder;
    const texts = [...history?.textsUnder(key) ?? [], ...before.bytes ? [before.bytes] : []];
    const wasKnownHere =
      knownVersions(before.lineage).some((version) => after.purged.includes(version)) ||
      texts.some((bytes) => isPurged(after, bytes));
    const isInGitHistory = (): boolean =>
      [...this.lineages.values()].some(({ versions }) =>
        after.purged.some((name) => name in versions)
      );
    if (wasKnownHere || (!history && isInGitHistory())) this.options.outcome.erased = true;
    if (!wasKnownHere) return;
    history?.afterErasure("records");
    history?.erase(key, purgedVersionTest(after, texts));
  }

  /** Applies a new purge to the keys that the record had before, or got after, a change of kind. */
  protected async purgeOtherKinds(key: string, before: Lineage): Promise<void> {
    const { purged } = this.lineageOf(key);
    const moved = versionsInState(before, "removed").filter((version) => purged.includes(version));
    const keys = [...formerKeys(this.lineages, purged), ...laterKeys(this.lineages, key, moved)];
    for (const otherKey of keys) {
      await this.receive({ key: otherKey, lineage: { versions: {}, purged } });
    }
  }
}

const sessionName = (path: string): string => path.slice("sessions/".length, -".jsonl".length);

/** Returns the lineage key of a session or a log. */
export function lineageKeyOfLinePath(path: string): string {
  return hashedRecordKey(path.startsWith("sessions/") ? sessionName(path) : path);
}
