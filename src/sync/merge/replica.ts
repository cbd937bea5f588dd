/** One owner's folder, opened for merging: how it stores what the other side sends. */
import { markIfTeamHasRecord } from "../../migrations/shared_personal_records.ts";
import { UNSETTLED } from "../../system/files.ts";
import {
  fateOf,
  isPurged,
  type Lineage,
  LINEAGE_FILE,
  lineageLine,
  NO_LINEAGE,
  versionOf,
  versionsThatAre,
  withPurged,
} from "../../vault/lineage.ts";
import { corrected, isCorrectionLine } from "../../vault/sessions/corrections.ts";
import { tombstoneName } from "../../vault/tombstones.ts";
import { ErasingReplica, keyOfLines } from "./erasing.ts";
import { classify, isLinePath, tombstoneFile } from "./files.ts";
import { type Note, refusal, type Vault } from "./vault.ts";
import type { OpenOptions } from "./folder_state.ts";
import type { Transfer } from "./outgoing.ts";
import { lastTimeIn, linesToBytes, missingLines, wholeLines } from "./lines.ts";
import { conflictPath, mergeRecord, type RecordState } from "./record.ts";
import { hasExpired, noteOnLines, noteOnRecord } from "./file_metadata.ts";
import { erasuresOnly, isWithheld, markShared, withheldKeys } from "./personal.ts";
import { scanFolder } from "./scan_folder.ts";
import { attributed, signed } from "./signing.ts";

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
    await scanFolder(replica);
    await replica.finishPurges();
    replica.save();
    const result = await work(replica);
    replica.eraseStrayVersions();
    options.outcome.personal[owner] = withheldKeys(replica);
    replica.save();
    return result;
  });
}

/** Files are written before the lineage is. After a crash between the two, they read as edits. */
export class Replica extends ErasingReplica {
  /**
   * Merges a transfer into this folder, and returns false if the file was refused. It is idempotent.
   * With `author`, a version that is new here is then replaced by a signed copy.
   */
  override async take(transfer: Transfer, author?: string): Promise<boolean> {
    const { key, bytes } = transfer;
    const path = this.paths.get(key) ?? transfer.path ?? tombstoneFile(key);
    const taken = await this.guarded(path, async () => {
      if (isLinePath(key)) return await this.takeLines(transfer, author).then(() => true);
      const isNew = bytes && !fateOf(this.lineageOf(key), versionOf(bytes));
      const marks = this.lineageOf(key).redacted?.length;
      await this.takeRecord(await this.admitted(transfer), this.options.audience === "team");
      if (isNew && author) await this.sign(key, bytes, author);
      const isNewMark = this.lineageOf(key).redacted?.length !== marks;
      if (isNewMark || (bytes && marks)) await this.redact(key, isNewMark);
      return true;
    });
    return taken ?? false;
  }

  /** The part of a transfer that may be merged. Other people's versions never mix with a personal record. */
  private async admitted(transfer: Transfer): Promise<Transfer> {
    const { key, bytes, lineage = NO_LINEAGE } = transfer;
    const path = this.paths.get(key);
    const ours = path && this.options.audience !== undefined
      ? await this.readRecord(path)
      : undefined;
    if (!ours || !path || !isWithheld(this, key)) return transfer;
    const own = { bytes: ours, lineage: this.lineageOf(key) };
    // They have built on our very version, which the person must have shared from another machine.
    const fate = fateOf(lineage, versionOf(ours));
    if (fate === "replaced" || fate === "removed") return transfer;
    const note = bytes && await noteOnRecord(this.recordAt(path).address, bytes, UNSETTLED);
    markIfTeamHasRecord(this, key, own, { bytes, lineage, note });
    if (!isWithheld(this, key)) return transfer;
    if (bytes && !fateOf(own.lineage, versionOf(bytes))) {
      const problem = "it is personal, so the shared record of the same name was not taken in";
      this.leaveBehind(path, problem);
    }
    return { key, lineage: erasuresOnly(lineage) };
  }

  private async sign(key: string, bytes: Uint8Array, author: string): Promise<void> {
    const [path, version, copy] = [this.paths.get(key), versionOf(bytes), signed(bytes, author)];
    if (!path || copy === bytes) return;
    for (const place of [path, conflictPath(path, bytes)]) {
      const holder = tombstoneName(this.recordAt(place).id);
      if (this.noteOf(holder)?.version !== version) continue;
      const lineage: Lineage = { ...NO_LINEAGE, signed: [versionOf(copy), version] };
      await this.takeRecord({ key: holder, bytes: copy, lineage });
    }
  }

  private declines(note: Pick<Note, "key" | "at">): boolean {
    return !this.options.everything && hasExpired(note, this.vault.expiry);
  }

  /** With `fromTeam`, the transfer's record is one that other people have. */
  protected override async takeRecord(transfer: Transfer, fromTeam = false): Promise<void> {
    const { key } = transfer;
    const path = this.paths.get(key) ?? transfer.path;
    const file = path === undefined ? undefined : this.recordAt(path);
    if (file ? tombstoneName(file.id) !== key : !/^[0-9a-f]{32}$/.test(key)) {
      throw refusal("it is not a vault file");
    }
    const ours = path === undefined ? undefined : await this.readRecord(path);
    const before = this.lineageOf(key);
    const wasWithheld = isWithheld(this, key);
    let lineage = transfer.lineage ?? NO_LINEAGE;
    let theirs = file && transfer.bytes;
    const arriving = file && theirs && await noteOnRecord(file.address, theirs, UNSETTLED);
    if (arriving && this.isDamaged(arriving)) throw refusal(arriving.problem ?? "");
    if (arriving && !ours && this.declines(arriving)) theirs = undefined;
    if (path) lineage = withPurged(lineage, this.purgedInConflict(path, [ours, theirs]));
    if (ours && !this.noteOf(key)) {
      // A damaged file may be an edit under way. It only yields to someone who knew it.
      const isKnown = isPurged(lineage, ours) || isPurged(before, ours) ||
        fateOf(lineage, versionOf(ours)) === "replaced";
      if (!isKnown) return;
    }
    const merged = mergeRecord({ bytes: ours, lineage: before }, { bytes: theirs, lineage });
    const isNewPurge = merged.lineage.purged.length > before.purged.length;
    if (isNewPurge) this.eraseHistory(key, { bytes: ours, lineage: before }, merged.lineage);
    if (path && file) {
      for (const side of merged.setAside) await this.keepAside(path, side, fromTeam);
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
        if (hadGone) this.options.outcome.restored.push(this.pathInVault(path));
        this.changed(path, !ours ? "added" : version ? "changed" : "deleted");
      }
    }
    this.setLineage(key, merged.lineage);
    if (!merged.bytes && merged.lineage.purged.length > 0) await this.settlePurge(key);
    if (fromTeam && theirs && (merged.bytes === theirs || !wasWithheld)) markShared(this, key);
    if (!isNewPurge) return;
    await this.eraseInConflictCopies();
    await this.purgeOtherKinds(key, before);
    // The text of a purged conflict copy may still stand under its record's name here.
    for (const other of [...this.paths.keys()]) {
      const version = this.noteOf(other)?.version ?? "";
      if (other !== key && merged.lineage.purged.includes(version)) await this.take({ key: other });
    }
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

  private async keepAside(
    original: string,
    { bytes, lineage }: Required<RecordState>,
    fromTeam: boolean,
  ): Promise<void> {
    const path = conflictPath(original, bytes, lineage);
    const key = tombstoneName(this.recordAt(path).id);
    const isNew = !this.paths.has(key);
    await this.takeRecord({ key, path, bytes, lineage }, fromTeam);
    if (isNew && this.paths.has(key)) this.options.outcome.conflicts.push(this.pathInVault(path));
  }

  private async takeLines(
    { key: path, bytes }: Transfer,
    author: string | undefined,
  ): Promise<void> {
    const type = classify(this.owner, path)?.type;
    if (type !== "log" && type !== "session") throw refusal("it is not a vault file");
    const theirs = wholeLines(bytes);
    const { purged, redacted } = this.lineageOf(keyOfLines(path));
    if (type === "session") {
      const isGone = purged.length > 0;
      const isOld = !this.paths.has(path) && this.declines({ key: path, at: lastTimeIn(theirs) });
      if (isGone || isOld || !this.options.sessions) return;
    }
    await this.folder.locked(path, async () => {
      const file = await this.folder.read(path);
      const ours = wholeLines(file);
      let added = missingLines(ours, author ? attributed(theirs, author, true) : theirs);
      if (added.length === 0) return;
      if (redacted) {
        const { cleanLines } = await import("../../vault/cleaning.ts");
        added = added.map((line) => cleanLines(line, []));
      }
      if (type === "session" && added.some(isCorrectionLine)) {
        this.folder.write(path, linesToBytes(corrected([...ours, ...added])));
      } else await this.folder.append(path, added);
      const grown = await this.folder.read(path) ?? new Uint8Array();
      this.setNote(path, noteOnLines(path, grown, UNSETTLED));
      this.changed(path, file ? "changed" : "added");
      if (file) return;
      this.linePaths.push(path);
      this.linePathsByKey?.set(keyOfLines(path), path);
    });
  }
}
