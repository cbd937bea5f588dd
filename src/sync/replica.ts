/** One owner's folder, opened for merging: how it takes in what another side gives. */
import { UNSETTLED } from "../system/files.ts";
import { encode } from "../system/text.ts";
import {
  fateOf,
  isEmpty,
  type Lineage,
  LINEAGE_FILE,
  lineageLine,
  NO_LINEAGE,
  versionOf,
  versionsThatAre,
  withPurged,
} from "../vault/lineage.ts";
import { originalsOf } from "../vault/records/conflicts.ts";
import { TOMBSTONE, tombstoneName } from "../vault/tombstones.ts";
import { classify, isLinePath, tombstoneFile } from "./files.ts";
import { type Note, refusal, type Vault } from "./folder.ts";
import { Inventory, type OpenOptions, type Parcel } from "./inventory.ts";
import { lastTimeIn, missingLines, wholeLines } from "./lines.ts";
import { conflictPath, isPurged, mergeRecord, type Side } from "./merge.ts";
import { hasExpired, noteOnLines, noteOnRecord } from "./notes.ts";
import type { FileChange } from "./outcome.ts";
import { signed } from "./signing.ts";

/** Runs work on an owner's folder with other writers of its records kept out, and saves the lineage. */
export function withReplica<T>(
  vault: Vault,
  owner: string,
  options: OpenOptions,
  work: (replica: Replica) => Promise<T>,
): Promise<T> {
  const folder = vault.folder(owner);
  return folder.locked(LINEAGE_FILE, async () => {
    const replica = new Replica(vault, owner, folder, options);
    await replica.open();
    const result = await work(replica);
    replica.save();
    return result;
  });
}

/** Files are written before the lineage is. After a crash between the two, they read as edits. */
export class Replica extends Inventory {
  private sessionsByTombstone?: Map<string, string>;

  /** Also finishes any purge that was cut short, or that a restored backup has undone. */
  override async open(): Promise<void> {
    await super.open();
    for (const [key, { purged }] of [...this.lineages]) {
      if (purged.length > 0) await this.guarded(tombstoneFile(key), () => this.settlePurge(key));
    }
    await this.purgeConflictCopies();
    this.save();
  }

  /** Merges in what another side gave, and says whether it could. Doing it twice changes nothing. */
  async take(parcel: Parcel): Promise<boolean> {
    const path = this.paths.get(parcel.key) ?? parcel.path ?? tombstoneFile(parcel.key);
    const taken = await this.guarded(path, async () => {
      if (isLinePath(parcel.key)) await this.takeLines(parcel);
      else await this.takeRecord(parcel);
      return true;
    });
    return taken ?? false;
  }

  /** The same. With `author`, a version that is new here is then replaced by a signed one. */
  async takeSigned(parcel: Parcel, author: string | undefined): Promise<void> {
    const { key, bytes } = parcel;
    const version = author && bytes && !isLinePath(key) && versionOf(bytes);
    const isNew = version && !fateOf(this.lineageOf(key), version);
    const path = await this.take(parcel) && isNew && this.paths.get(key);
    if (!path || !author || !bytes || !version) return;
    const copy = signed(bytes, author);
    if (copy === bytes) return;
    for (const place of [path, conflictPath(path, bytes)]) {
      const holder = tombstoneName(this.recordAt(place).id);
      if (this.noteOf(holder)?.version !== version) continue;
      const lineage: Lineage = { ...NO_LINEAGE, signed: [versionOf(copy), version] };
      await this.take({ key: holder, bytes: copy, lineage });
    }
  }

  private changed(path: string, change: FileChange["change"]): void {
    this.options.outcome.changes.push({ path: this.whole(path), change });
  }

  private declines(note: Pick<Note, "key" | "at">): boolean {
    return !this.options.everything && hasExpired(note, this.vault.expiry);
  }

  /** Removes what a purge covers. A tombstone stands exactly while its record has no file. */
  private async settlePurge(key: string): Promise<void> {
    if (this.paths.has(key)) return await this.takeRecord({ key });
    if (this.tombstones.has(key) && !this.options.sessions) return;
    const session = this.sessionUnder(key);
    if (session && this.sessionsByTombstone?.delete(key)) {
      await this.folder.locked(session, () => Promise.resolve(this.folder.remove(session)));
      this.dropFile(session, session);
      this.folder.history?.erase(key, "session");
      this.changed(session, "deleted");
    }
    if (this.tombstones.has(key)) return;
    this.folder.write(tombstoneFile(key), encode(TOMBSTONE));
    this.tombstones.add(key);
    this.changed(tombstoneFile(key), "added");
  }

  private sessionUnder(key: string): string | undefined {
    this.sessionsByTombstone ??= new Map(
      this.sessionPaths.map((path) => [sessionTombstone(path), path]),
    );
    return this.sessionsByTombstone.get(key);
  }

  /** The versions among these bytes that the purge of a conflict copy's original covers. */
  private purgedWithOriginal(id: string, texts: (Uint8Array | undefined)[]): string[] {
    const originals = originalsOf(id).map((original) => this.lineageOf(tombstoneName(original)));
    return texts.flatMap((bytes) =>
      bytes && originals.some((lineage) => isPurged(lineage, bytes)) ? versionOf(bytes) : []
    );
  }

  private async purgeConflictCopies(): Promise<void> {
    for (const [key, path] of [...this.paths]) {
      if (!path.includes("-conflict-") || isLinePath(path)) continue;
      const originals = originalsOf(this.recordAt(path).id).map(tombstoneName);
      if (originals.some((original) => this.lineageOf(original).purged.length > 0)) {
        await this.take({ key });
      }
    }
  }

  private async takeRecord(parcel: Parcel): Promise<void> {
    const { key } = parcel;
    const path = this.paths.get(key) ?? parcel.path;
    const file = path === undefined ? undefined : this.recordAt(path);
    if (file ? tombstoneName(file.id) !== key : !/^[0-9a-f]{32}$/.test(key)) {
      throw refusal("it is not a vault file");
    }
    const ours = path === undefined ? undefined : await this.look(path);
    const before = this.lineageOf(key);
    let lineage = parcel.lineage ?? NO_LINEAGE;
    let theirs = file && parcel.bytes;
    const arriving = file && theirs && await noteOnRecord(file.address, theirs, UNSETTLED);
    if (arriving && this.isDamaged(arriving)) throw refusal(arriving.problem ?? "");
    if (arriving && !ours && this.declines(arriving)) theirs = undefined;
    if (file) lineage = withPurged(lineage, this.purgedWithOriginal(file.id, [ours, theirs]));
    if (ours && !this.noteOf(key)) {
      // A damaged file may be an edit under way. It only yields to someone who knew it.
      const isKnown = isPurged(lineage, ours) || isPurged(before, ours) ||
        fateOf(lineage, versionOf(ours)) === "replaced";
      if (!isKnown) return;
    }
    const merged = mergeRecord({ bytes: ours, lineage: before }, { bytes: theirs, lineage });
    const isNewPurge = merged.lineage.purged.length > before.purged.length;
    if (isNewPurge) {
      this.folder.history?.erase(key, ours || !isEmpty(before) ? "record" : undefined);
    }
    if (path && file) {
      for (const side of merged.setAside) await this.keepAside(path, side);
      if (merged.bytes && this.tombstones.has(key)) {
        this.folder.remove(tombstoneFile(key));
        this.tombstones.delete(key);
        this.changed(tombstoneFile(key), "deleted");
      }
      const version = merged.bytes && versionOf(merged.bytes);
      if (version !== (ours && versionOf(ours))) {
        if (ours && !isPurged(merged.lineage, ours)) {
          this.folder.history?.keep(file.address, version ? "replaced" : "removed");
        }
        const expected = merged.lineage.signed;
        // A commit is written whole or not at all, and so needs no such note.
        if (expected && this.folder.history) {
          await this.folder.append(LINEAGE_FILE, [lineageLine(key, { ...before, expected })]);
        }
        this.replaceFile(key, path, merged.bytes, arriving);
        const hadGone = !ours && versionsThatAre(before, "live").length > 0;
        if (hadGone) this.options.outcome.restored.push(this.whole(path));
        this.changed(path, !ours ? "added" : version ? "changed" : "deleted");
      }
    }
    this.setLineage(key, merged.lineage);
    if (!merged.bytes && merged.lineage.purged.length > 0) await this.settlePurge(key);
    if (isNewPurge) await this.purgeConflictCopies();
  }

  private replaceFile(key: string, path: string, bytes?: Uint8Array, note?: Note): void {
    if (bytes && note) {
      this.folder.write(path, bytes);
      this.setNote(path, note);
    } else {
      this.folder.remove(path);
      this.dropFile(key, path);
    }
  }

  private async keepAside(original: string, { bytes, lineage }: Required<Side>): Promise<void> {
    const path = conflictPath(original, bytes, lineage);
    const key = tombstoneName(this.recordAt(path).id);
    const isNew = !this.paths.has(key);
    await this.takeRecord({ key, path, bytes, lineage });
    if (isNew && this.paths.has(key)) this.options.outcome.conflicts.push(this.whole(path));
  }

  private async takeLines({ key: path, bytes }: Parcel): Promise<void> {
    const type = classify(this.owner, path)?.type;
    if (type !== "log" && type !== "session") throw refusal("it is not a vault file");
    const theirs = wholeLines(bytes);
    if (type === "session") {
      const isGone = this.lineageOf(sessionTombstone(path)).purged.length > 0;
      const isOld = !this.paths.has(path) && this.declines({ key: path, at: lastTimeIn(theirs) });
      if (isGone || isOld || !this.options.sessions) return;
    }
    await this.folder.locked(path, async () => {
      const file = await this.folder.read(path);
      const ours = wholeLines(file);
      const added = missingLines(ours, theirs);
      if (added.length === 0) return;
      await this.folder.append(path, added);
      const grown = await this.folder.read(path) ?? new Uint8Array();
      this.setNote(path, noteOnLines(path, grown, UNSETTLED));
      this.changed(path, file ? "changed" : "added");
      if (file || type !== "session") return;
      this.sessionPaths.push(path);
      this.sessionsByTombstone?.set(sessionTombstone(path), path);
    });
  }
}

function sessionTombstone(path: string): string {
  return tombstoneName(path.slice("sessions/".length, -".jsonl".length));
}
