/** One owner's folder, opened for merging: how it takes in what another side gives. */
import { UNSETTLED } from "../system/files.ts";
import { decode, encode } from "../system/text.ts";
import {
  afterPurge,
  fateOf,
  isPurged,
  knownTo,
  type Lineage,
  LINEAGE_FILE,
  lineageLine,
  namesOf,
  NO_LINEAGE,
  statesErasure,
  versionOf,
  versionsThatAre,
  withFate,
  withPurged,
} from "../vault/lineage.ts";
import { formerKeys, laterKeys, purgedVersionTest } from "../vault/lineage_changes.ts";
import { originalsOf } from "../vault/records/conflicts.ts";
import { TOMBSTONE, tombstoneName } from "../vault/tombstones.ts";
import { classify, isLinePath, tombstoneFile } from "./files.ts";
import { type Note, refusal, type Vault } from "./folder.ts";
import { Inventory, type OpenOptions, type Parcel } from "./inventory.ts";
import { lastTimeIn, missingLines, wholeLines } from "./lines.ts";
import { conflictPath, mergeRecord, type Side } from "./merge.ts";
import { hasExpired, noteOnLines, noteOnRecord } from "./notes.ts";
import type { FileChange } from "./outcome.ts";
import { erasuresOnly, isSameRecord } from "./personal.ts";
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
    await replica.open();
    const result = await work(replica);
    replica.eraseStrayVersions();
    replica.notePersonal();
    replica.save();
    return result;
  });
}

/** Files are written before the lineage is. After a crash between the two, they read as edits. */
export class Replica extends Inventory {
  private linePathsByKey?: Map<string, string>;

  /** Also finishes any purge that was cut short, or that a restored backup has undone. */
  override async open(): Promise<void> {
    await super.open();
    for (const [key, { purged }] of [...this.lineages]) {
      if (purged.length > 0) await this.guarded(tombstoneFile(key), () => this.settlePurge(key));
    }
    await this.eraseInConflictCopies();
    this.save();
  }

  /**
   * Merges in what another side gave, and says whether it could. Doing it twice changes nothing. With
   * `author`, a version that is new here is then replaced by a signed one.
   */
  async take(parcel: Parcel, author?: string): Promise<boolean> {
    const { key, bytes } = parcel;
    const path = this.paths.get(key) ?? parcel.path ?? tombstoneFile(key);
    const taken = await this.guarded(path, async () => {
      if (isLinePath(key)) return await this.takeLines(parcel, author).then(() => true);
      const isNew = bytes && !fateOf(this.lineageOf(key), versionOf(bytes));
      const marks = this.lineageOf(key).redacted?.length;
      await this.takeRecord(await this.admitted(parcel), this.options.audience === "team");
      if (isNew && author) await this.sign(key, bytes, author);
      const isNewMark = this.lineageOf(key).redacted?.length !== marks;
      if (isNewMark || (bytes && marks)) await this.redact(key, isNewMark);
      return true;
    });
    return taken ?? false;
  }

  /** The part of a parcel that may be merged. Other people's versions never mix with a personal record. */
  private async admitted(parcel: Parcel): Promise<Parcel> {
    const { key, bytes, lineage = NO_LINEAGE } = parcel;
    const path = this.paths.get(key);
    const ours = path && this.options.audience !== undefined ? await this.look(path) : undefined;
    if (!ours || !path || !this.withholds(key)) return parcel;
    const own = { bytes: ours, lineage: this.lineageOf(key) };
    // They have built on our very version, which the person must have shared from another machine.
    const fate = fateOf(lineage, versionOf(ours));
    if (fate === "replaced" || fate === "removed") return parcel;
    const note = bytes && await noteOnRecord(this.recordAt(path).address, bytes, UNSETTLED);
    const wasSentEarlier = this.options.audience === "team" && note?.sharing === "personal by kind";
    if (wasSentEarlier && isSameRecord(own, { bytes, lineage })) this.markShared(key);
    if (!this.withholds(key)) return parcel;
    if (bytes && !fateOf(own.lineage, versionOf(bytes))) {
      const problem = "it is personal, so the shared record of the same name was not taken in";
      this.options.outcome.leftBehind.push({ path: this.whole(path), problem });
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

  /** Applies this side's redaction rules to the file under a key, its history and its conflict copies. */
  private async redact(key: string, isNewMark: boolean): Promise<void> {
    const { cleanLines, cleanVersion } = await import("../vault/cleaning.ts");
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
    const bytes = path ? await this.look(path) : undefined;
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

  private changed(path: string, change: FileChange["change"]): void {
    this.options.outcome.changes.push({ path: this.whole(path), change });
  }

  private declines(note: Pick<Note, "key" | "at">): boolean {
    return !this.options.everything && hasExpired(note, this.vault.expiry);
  }

  /** Removes what a purge covers. A tombstone stands exactly while its record has no file. */
  private async settlePurge(key: string): Promise<void> {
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
  private purgedInConflict(path: string, texts: (Uint8Array | undefined)[]): string[] {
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
  private async eraseInConflictCopies(): Promise<void> {
    for (const [key, path] of [...this.paths]) {
      if (!/conflict/i.test(path) || isLinePath(path)) continue;
      const originals = originalsOf(this.recordAt(path).id)
        .map((id) => this.lineageOf(tombstoneName(id))).filter(statesErasure);
      const redacted = originals.flatMap((original) => original.redacted ?? []);
      if (originals.length > 0) await this.take({ key, lineage: { ...NO_LINEAGE, redacted } });
    }
  }

  /** Erases the earlier versions that a new purge covers. */
  private eraseHistory(key: string, before: Side, after: Lineage): void {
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
  private async purgeOtherKinds(key: string, before: Lineage): Promise<void> {
    const { purged } = this.lineageOf(key);
    const moved = versionsThatAre(before, "removed").filter((version) => purged.includes(version));
    const keys = [...formerKeys(this.lineages, purged), ...laterKeys(this.lineages, key, moved)];
    for (const other of keys) await this.take({ key: other, lineage: { versions: {}, purged } });
  }

  /** With `fromTeam`, the parcel's record is one that other people have. */
  private async takeRecord(parcel: Parcel, fromTeam = false): Promise<void> {
    const { key } = parcel;
    const path = this.paths.get(key) ?? parcel.path;
    const file = path === undefined ? undefined : this.recordAt(path);
    if (file ? tombstoneName(file.id) !== key : !/^[0-9a-f]{32}$/.test(key)) {
      throw refusal("it is not a vault file");
    }
    const ours = path === undefined ? undefined : await this.look(path);
    const before = this.lineageOf(key);
    const wasWithheld = this.withholds(key);
    let lineage = parcel.lineage ?? NO_LINEAGE;
    let theirs = file && parcel.bytes;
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
        if (hadGone) this.options.outcome.restored.push(this.whole(path));
        this.changed(path, !ours ? "added" : version ? "changed" : "deleted");
      }
    }
    this.setLineage(key, merged.lineage);
    if (!merged.bytes && merged.lineage.purged.length > 0) await this.settlePurge(key);
    if (fromTeam && theirs && (merged.bytes === theirs || !wasWithheld)) this.markShared(key);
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
    { bytes, lineage }: Required<Side>,
    fromTeam: boolean,
  ): Promise<void> {
    const path = conflictPath(original, bytes, lineage);
    const key = tombstoneName(this.recordAt(path).id);
    const isNew = !this.paths.has(key);
    await this.takeRecord({ key, path, bytes, lineage }, fromTeam);
    if (isNew && this.paths.has(key)) this.options.outcome.conflicts.push(this.whole(path));
  }

  private async takeLines({ key: path, bytes }: Parcel, author: string | undefined): Promise<void> {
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
        const { cleanLines } = await import("../vault/cleaning.ts");
        added = added.map((line) => cleanLines(line, []));
      }
      await this.folder.append(path, added);
      const grown = await this.folder.read(path) ?? new Uint8Array();
      this.setNote(path, noteOnLines(path, grown, UNSETTLED));
      this.changed(path, file ? "changed" : "added");
      if (file) return;
      this.linePaths.push(path);
      this.linePathsByKey?.set(keyOfLines(path), path);
    });
  }
}

const sessionName = (path: string): string => path.slice("sessions/".length, -".jsonl".length);

function keyOfLines(path: string): string {
  return tombstoneName(path.startsWith("sessions/") ? sessionName(path) : path);
}
