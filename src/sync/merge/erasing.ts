/** The part of a replica that carries out purges and redactions, its own and those that arrive. */
import { decode, encode } from "../../system/text.ts";
import {
  afterPurge,
  isPurged,
  knownTo,
  type Lineage,
  namesOf,
  NO_LINEAGE,
  statesErasure,
  versionOf,
  versionsThatAre,
  withFate,
} from "../../vault/lineage.ts";
import { formerKeys, laterKeys, purgedVersionTest } from "../../vault/lineage_changes.ts";
import { originalsOf } from "../../vault/records/conflicts.ts";
import { TOMBSTONE, tombstoneName } from "../../vault/tombstones.ts";
import { isLinePath, tombstoneFile } from "./files.ts";
import { FolderState } from "./folder_state.ts";
import type { Transfer } from "./outgoing.ts";
import { conflictPath, type RecordState } from "./record.ts";
import type { FileChange } from "./outcome.ts";

export abstract class ErasingReplica extends FolderState {
  protected linePathsByKey?: Map<string, string>;

  /** Finishes any purge that was interrupted, or that a restored backup has undone. */
  async finishPurges(): Promise<void> {
    for (const [key, { purged }] of [...this.lineages]) {
      if (purged.length > 0) await this.guarded(tombstoneFile(key), () => this.settlePurge(key));
    }
    await this.eraseInConflictCopies();
  }

  abstract take(transfer: Transfer): Promise<boolean>;
  protected abstract takeRecord(transfer: Transfer): Promise<void>;

  /** Applies this side's redaction rules to the file under a key, its history and its conflict copies. */
  protected async redact(key: string, isNewMark: boolean): Promise<void> {
    const { cleanLines, cleanVersion } = await import("../../vault/cleaning.ts");
    const linePath = this.linePathUnder(key);
    if (linePath) {
      await this.folder.locked(linePath, async () => {
        const removed: string[] = [];
        const text = cleanLines(decode(await this.folder.read(linePath) ?? encode("")), removed);
        if (removed.length === 0) return;
        this.folder.write(linePath, encode(text));
        this.changed(linePath, "changed");
      });
    }
    const path = this.paths.get(key);
    const bytes = path ? await this.readRecord(path) : undefined;
    const cleaned = bytes && cleanVersion(bytes);
    if (bytes && cleaned && cleaned !== bytes && this.noteOf(key)) {
      const replaced = withFate(this.lineageOf(key), "replaced", [versionOf(bytes)]);
      const lineage = { ...withFate(replaced, "live", [versionOf(cleaned)]), signed: undefined };
      await this.takeRecord({ key, bytes: cleaned, lineage });
    }
    this.folder.history?.rewrite(key, cleanVersion);
    const isKnown = linePath || Object.keys(this.lineageOf(key).versions).length > 0;
    if (isKnown && isNewMark) this.options.outcome.erased = true;
    if (isKnown && (isNewMark || cleaned !== bytes)) {
      this.folder.history?.afterErasure(linePath ? "sessions" : "records");
    }
    if (path) await this.eraseInConflictCopies();
  }

  /**
   * Erases purged versions from the history of other keys. A version that lost a conflict, for one,
   * is purged under its copy's key and kept under the record's.
   */
  eraseStrayVersions(): void {
    const { history } = this.folder;
    const purged = new Set([...this.lineages.values()].flatMap((lineage) => lineage.purged));
    const isErased = (bytes: Uint8Array): boolean =>
      namesOf(bytes).some((name) => purged.has(name));
    for (const key of purged.size > 0 ? history?.keys() ?? [] : []) {
      const lineage = this.lineageOf(key);
      const mayHoldOne = lineage.purged.length > 0 ||
        knownTo(lineage).some((one) => purged.has(one));
      if (!mayHoldOne || !history?.textsUnder(key).some(isErased)) continue;
      history.afterErasure("records");
      history.erase(key, isErased);
    }
  }

  protected changed(path: string, change: FileChange["change"]): void {
    this.options.outcome.changes.push({ path: this.pathInVault(path), change });
  }

  /** Removes what a purge covers. A tombstone stands exactly while its record has no file. */
  protected async settlePurge(key: string): Promise<void> {
    if (this.paths.has(key)) return await this.takeRecord({ key });
    const session = this.linePathUnder(key);
    if (session?.startsWith("sessions/")) await this.purgeSession(key, session);
    if (this.tombstones.has(key)) return;
    this.folder.write(tombstoneFile(key), encode(TOMBSTONE));
    this.tombstones.add(key);
    this.changed(tombstoneFile(key), "added");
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
    this.changed(path, "deleted");
    for (const name of dependents) {
      await this.takeRecord({ key: tombstoneName(name), lineage: afterPurge(NO_LINEAGE, []) });
    }
  }

  /** The session or log that a lineage's key stands for. */
  private linePathUnder(key: string): string | undefined {
    this.linePathsByKey ??= new Map(this.linePaths.map((path) => [keyOfLines(path), path]));
    return this.linePathsByKey.get(key);
  }

  /** The versions among these bytes that were purged with a conflict's original, or as its copy. */
  protected purgedInConflict(path: string, texts: (Uint8Array | undefined)[]): string[] {
    const lineageAt = (id: string): Lineage => this.lineageOf(tombstoneName(id));
    const originals = originalsOf(this.recordAt(path).id).map(lineageAt);
    return texts.flatMap((bytes) => {
      if (!bytes) return [];
      const version = versionOf(bytes);
      const asCopy = lineageAt(this.recordAt(conflictPath(path, bytes)).id);
      const isGone = asCopy.purged.includes(version) ||
        originals.some((one) => isPurged(one, bytes));
      return isGone ? version : [];
    });
  }

  /** What was purged or redacted in a record goes from its conflict copies too. */
  protected async eraseInConflictCopies(): Promise<void> {
    for (const [key, path] of [...this.paths]) {
      if (!/conflict/i.test(path) || isLinePath(path)) continue;
      const originals = originalsOf(this.recordAt(path).id)
        .map((id) => this.lineageOf(tombstoneName(id))).filter(statesErasure);
      const redacted = originals.flatMap((original) => original.redacted ?? []);
      if (originals.length > 0) await this.take({ key, lineage: { ...NO_LINEAGE, redacted } });
    }
  }

  /** Erases the earlier versions that a new purge covers. */
  protected eraseHistory(key: string, before: RecordState, after: Lineage): void {
    const { history } = this.folder;
    const texts = [...history?.textsUnder(key) ?? [], ...before.bytes ? [before.bytes] : []];
    const wasHere = knownTo(before.lineage).some((version) => after.purged.includes(version)) ||
      texts.some((bytes) => isPurged(after, bytes));
    const isInGitHistory = (): boolean =>
      [...this.lineages.values()].some(({ versions }) =>
        after.purged.some((name) => name in versions)
      );
    if (wasHere || (!history && isInGitHistory())) this.options.outcome.erased = true;
    if (!wasHere) return;
    history?.afterErasure("records");
    history?.erase(key, purgedVersionTest(after, texts));
  }

  /** Hands a new purge on to the keys that the record had, or has, under other kinds. */
  protected async purgeOtherKinds(key: string, before: Lineage): Promise<void> {
    const { purged } = this.lineageOf(key);
    const moved = versionsThatAre(before, "removed").filter((version) => purged.includes(version));
    const keys = [...formerKeys(this.lineages, purged), ...laterKeys(this.lineages, key, moved)];
    for (const other of keys) await this.take({ key: other, lineage: { versions: {}, purged } });
  }
}

const sessionName = (path: string): string => path.slice("sessions/".length, -".jsonl".length);

export function keyOfLines(path: string): string {
  return tombstoneName(path.startsWith("sessions/") ? sessionName(path) : path);
}
