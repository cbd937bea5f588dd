/** A replica is one owner's folder, opened for merging. It stores what the other side sends. */
import { markIfTeamHasRecord } from "../../migrations/shared_personal_records.ts";
import { UNSETTLED } from "../../system/files.ts";
import {
  isPurged,
  type Lineage,
  LINEAGE_FILE,
  lineageLine,
  NO_LINEAGE,
  versionOf,
  versionsInState,
  versionStateOf,
  withPurged,
} from "../../vault/lineage.ts";
import { applyCorrections, isCorrectionLine } from "../../vault/sessions/corrections.ts";
import { hashedRecordKey } from "../../vault/tombstones.ts";
import { ErasingReplica, lineageKeyOfLinePath } from "./erasing.ts";
import { classifyPath, isLinePath, tombstoneFile } from "./files.ts";
import { type FileMetadata, fileRefusal, type Vault } from "./vault.ts";
import type { OpenOptions } from "./folder_state.ts";
import type { Transfer } from "./outgoing.ts";
import { completeLines, lastTimeIn, linesToBytes, missingLines } from "./lines.ts";
import { conflictPath, mergeRecord, type RecordState } from "./record.ts";
import { hasExpired, lineFileMetadata, recordMetadata } from "./file_metadata.ts";
import { erasuresOnly, isWithheld, markShared, withheldKeys } from "./personal.ts";
import { scanFolder } from "./scan_folder.ts";
import { withRecordAuthor, withSessionAuthor } from "./signing.ts";

/** Opens an owner's folder under its records lock, runs `work`, and saves the lineages. */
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
    replica.erasePurgedFromAllHistories();
    options.outcome.personal[owner] = withheldKeys(replica);
    replica.save();
    return result;
  });
}

/**
 * Writes files before lineages. After a crash in between, the next scan treats the files as edits.
 */
export class Replica extends ErasingReplica {
  /**
   * Merges a transfer into this folder, and returns false if the file was refused. It is
   * idempotent. With `author`, a version that is new here is then replaced by a signed copy.
   */
  override async receive(transfer: Transfer, author?: string): Promise<boolean> {
    const { key, bytes } = transfer;
    const path = this.paths.get(key) ?? transfer.path ?? tombstoneFile(key);
    const wasAccepted = await this.tryOnFile(path, async () => {
      if (isLinePath(key)) return await this.receiveLines(transfer, author).then(() => true);
      const isNew = bytes && !versionStateOf(this.lineageOf(key), versionOf(bytes));
      const redactionCount = this.lineageOf(key).redacted?.length;
      await this.receiveRecord(
        await this.mergeablePart(transfer),
        this.options.audience === "team",
      );
      if (isNew && author) await this.sign(key, bytes, author);
      const isNewRedaction = this.lineageOf(key).redacted?.length !== redactionCount;
      if (isNewRedaction || (bytes && redactionCount)) await this.redact(key, isNewRedaction);
      return true;
    });
    return wasAccepted ?? false;
  }

  /**
   * The part of a transfer that may be merged. Other people's versions never mix with a personal
   * record.
   */
  private async mergeablePart(transfer: Transfer): Promise<Transfer> {
    const { key, bytes, lineage = NO_LINEAGE } = transfer;
    const path = this.paths.get(key);
    const ours = path && this.options.audience !== undefined
      ? await this.readRecord(path)
      : undefined;
    if (!ours || !path || !isWithheld(this, key)) return transfer;
    const ourState = { bytes: ours, lineage: this.lineageOf(key) };
    // The other side has replaced or moved our version, so the user must have shared it from
    // another machine.
    const state = versionStateOf(lineage, versionOf(ours));
    if (state === "replaced" || state === "removed") return transfer;
    const metadata = bytes && await recordMetadata(this.recordAt(path).address, bytes, UNSETTLED);
    markIfTeamHasRecord(this, key, ourState, { bytes, lineage, note: metadata });
    if (!isWithheld(this, key)) return transfer;
    if (bytes && !versionStateOf(ourState.lineage, versionOf(bytes))) {
      const problem = "it is personal, so the shared record of the same name was not taken in";
      this.leaveBehind(path, problem);
    }
    return { key, lineage: erasuresOnly(lineage) };
  }

  /**
   * Replaces a just-received version, in the record or its conflict copy, with a copy that names
   * `author`.
   */
  private async sign(key: string, bytes: Uint8Array, author: string): Promise<void> {
    const [path, version, copy] = [
      this.paths.get(key),
      versionOf(bytes),
      withRecordAuthor(bytes, author),
    ];
    if (!path || copy === bytes) return;
    for (const candidatePath of [path, conflictPath(path, bytes)]) {
      const candidateKey = hashedRecordKey(this.recordAt(candidatePath).id);
      if (this.metadataOf(candidateKey)?.version !== version) continue;
      const lineage: Lineage = { ...NO_LINEAGE, signed: [versionOf(copy), version] };
      await this.receiveRecord({ key: candidateKey, bytes: copy, lineage });
    }
  }

  private rejectsAsExpired(metadata: Pick<FileMetadata, "key" | "at">): boolean {
    return !this.options.includesDamagedAndExpired && hasExpired(metadata, this.vault.expiry);
  }

  /**
   * Merges one record's transfer: validates it, runs `mergeRecord`, writes the file and any
   * conflict copies, and applies a new purge to related keys. `fromTeam` means that other people
   * have the record.
   */
  protected override async receiveRecord(transfer: Transfer, fromTeam = false): Promise<void> {
    const { key } = transfer;
    const path = this.paths.get(key) ?? transfer.path;
    const file = path === undefined ? undefined : this.recordAt(path);
    if (file ? hashedRecordKey(file.id) !== key : !/^[0-9a-f]{32}$/.test(key)) {
      throw fileRefusal("it is not a vault file");
    }
    const ours = path === undefined ? undefined : await this.readRecord(path);
    const before = this.lineageOf(key);
    const wasWithheld = isWithheld(this, key);
    let lineage = transfer.lineage ?? NO_LINEAGE;
    let theirs = file && transfer.bytes;
    const incomingMetadata = file && theirs &&
      await recordMetadata(file.address, theirs, UNSETTLED);
    if (incomingMetadata && this.isDamaged(incomingMetadata)) {
      throw fileRefusal(incomingMetadata.problem ?? "");
    }
    if (incomingMetadata && !ours && this.rejectsAsExpired(incomingMetadata)) theirs = undefined;
    if (path) lineage = withPurged(lineage, this.purgedViaConflict(path, [ours, theirs]));
    if (ours && !this.metadataOf(key)) {
      // A damaged file may be an edit in progress. Overwrite it only if a lineage says that this
      // exact version was purged or replaced.
      const mayOverwrite = isPurged(lineage, ours) || isPurged(before, ours) ||
        versionStateOf(lineage, versionOf(ours)) === "replaced";
      if (!mayOverwrite) return;
    }
    const merged = mergeRecord({ bytes: ours, lineage: before }, { bytes: theirs, lineage });
    const isNewPurge = merged.lineage.purged.length > before.purged.length;
    if (isNewPurge) this.eraseHistory(key, { bytes: ours, lineage: before }, merged.lineage);
    if (path && file) {
      for (const loser of merged.setAside) await this.storeConflictCopy(path, loser, fromTeam);
      if (merged.bytes && this.tombstones.has(key)) {
        this.folder.remove(tombstoneFile(key));
        this.tombstones.delete(key);
        this.reportChange(tombstoneFile(key), "deleted");
      }
      const version = merged.bytes && versionOf(merged.bytes);
      if (version !== (ours && versionOf(ours))) {
        if (ours && !isPurged(merged.lineage, ours)) {
          this.folder.history?.keep(file.address, version ? "replaced" : "removed");
        }
        const expected = merged.lineage.signed;
        // Record the signed pair before writing the file, in case of a crash. A git commit (a
        // folder without `history`) is written atomically, and does not need this.
        if (expected && this.folder.history) {
          await this.folder.append(LINEAGE_FILE, [lineageLine(key, { ...before, expected })]);
        }
        this.replaceFile(key, path, merged.bytes, incomingMetadata);
        const wasMissing = !ours && versionsInState(before, "live").length > 0;
        if (wasMissing) this.options.outcome.restored.push(this.pathInVault(path));
        this.reportChange(path, !ours ? "added" : version ? "changed" : "deleted");
      }
    }
    this.setLineage(key, merged.lineage);
    if (!merged.bytes && merged.lineage.purged.length > 0) await this.applyPurge(key);
    if (fromTeam && theirs && (merged.bytes === theirs || !wasWithheld)) markShared(this, key);
    if (!isNewPurge) return;
    await this.eraseInConflictCopies();
    await this.purgeOtherKinds(key, before);
    // The text of a purged conflict copy may still be stored here under the original record's name.
    for (const other of [...this.paths.keys()]) {
      const version = this.metadataOf(other)?.version ?? "";
      if (other !== key && merged.lineage.purged.includes(version)) {
        await this.receive({ key: other });
      }
    }
  }

  private replaceFile(
    key: string,
    path: string,
    bytes?: Uint8Array,
    metadata?: FileMetadata,
  ): void {
    if (bytes && metadata) {
      this.folder.write(path, bytes);
      this.setMetadata(path, metadata);
    } else {
      this.folder.remove(path);
      this.dropFile(key, path);
    }
  }

  private async storeConflictCopy(
    original: string,
    { bytes, lineage }: Required<RecordState>,
    fromTeam: boolean,
  ): Promise<void> {
    const path = conflictPath(original, bytes, lineage);
    const key = hashedRecordKey(this.recordAt(path).id);
    const isNew = !this.paths.has(key);
    await this.receiveRecord({ key, path, bytes, lineage }, fromTeam);
    if (isNew && this.paths.has(key)) this.options.outcome.conflicts.push(this.pathInVault(path));
  }

  private async receiveLines(
    { key: path, bytes }: Transfer,
    author: string | undefined,
  ): Promise<void> {
    const type = classifyPath(this.owner, path)?.type;
    if (type !== "log" && type !== "session") throw fileRefusal("it is not a vault file");
    const theirs = completeLines(bytes);
    const { purged, redacted } = this.lineageOf(lineageKeyOfLinePath(path));
    if (type === "session") {
      const wasPurged = purged.length > 0;
      const isExpired = !this.paths.has(path) &&
        this.rejectsAsExpired({ key: path, at: lastTimeIn(theirs) });
      if (wasPurged || isExpired || !this.options.sessions) return;
    }
    await this.folder.locked(path, async () => {
      const file = await this.folder.read(path);
      const ours = completeLines(file);
      let added = missingLines(ours, author ? withSessionAuthor(theirs, author, true) : theirs);
      if (added.length === 0) return;
      if (redacted) {
        const { redactLines } = await import("../../vault/redact_file.ts");
        added = added.map((line) => redactLines(line, []));
      }
      if (type === "session" && added.some(isCorrectionLine)) {
        this.folder.write(path, linesToBytes(applyCorrections([...ours, ...added])));
      } else await this.folder.append(path, added);
      const updatedBytes = await this.folder.read(path) ?? new Uint8Array();
      this.setMetadata(path, lineFileMetadata(path, updatedBytes, UNSETTLED));
      this.reportChange(path, file ? "changed" : "added");
      if (file) return;
      this.linePaths.push(path);
      this.linePathsByKey?.set(lineageKeyOfLinePath(path), path);
    });
  }
}
