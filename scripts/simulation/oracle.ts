/** What people did, kept apart from the merge, and the promises that are checked against it. */
import { GLOBAL } from "../../src/home/layout.ts";
import { attempt } from "../../src/system/errors.ts";
import { decodeStrictly } from "../../src/system/stdio.ts";
import { decode } from "../../src/system/text.ts";
import { LINEAGE_FILE, namesOf } from "../../src/vault/lineage.ts";
import type { Disk } from "./disk.ts";

/** A promise that a history broke. */
export class Violation extends Error {
  constructor(readonly promise: string, detail: string) {
    super(`${promise}: ${detail}`);
  }
}

/** A version of a record, or a line of a session. Its number is in its text. */
export interface Written {
  number: number;
  /** The record's title, or the session's name. */
  title: string;
  owner: string;
  machine: Disk;
  bytes: Uint8Array;
  /** The version that it was made from. */
  parent?: Written;
  /** The first version with these words. Archiving keeps the words. */
  words?: Written;
  isLine?: boolean;
  isByHand?: boolean;
  /** Set when it is the first version under a new kind. */
  isMove?: boolean;
  /** What its file says of sharing, and whether it is personal as a result. */
  shared?: boolean;
  isPersonal?: boolean;
}

const numbers = new WeakMap<Uint8Array, number[]>();

function numbersIn(bytes: Uint8Array): number[] {
  if (!numbers.has(bytes)) {
    const text = attempt(() => decodeStrictly(bytes, "it")) ?? "";
    numbers.set(bytes, [...text.matchAll(/number-(\d+)/g)].map(([, number]) => Number(number)));
  }
  return numbers.get(bytes) ?? [];
}

const label = ({ number, owner, title }: Written): string => `${number} (${owner}/${title})`;

export class Oracle {
  readonly written: Written[] = [];
  /** Replaced or purged by someone who had seen it, or destroyed along with its only copy. */
  private readonly excused = new Set<Written>();
  private readonly purged = new Set<Written>();
  private readonly purgeable = new Set<Written>();
  private readonly removed: { machine: Disk; version: Written }[] = [];
  /** Titles whose files were restored or removed by hand, which may rightly end in a conflict. */
  readonly disturbed = new Set<string>();

  constructor(private readonly places: Disk[]) {}

  among(texts: Iterable<Uint8Array>): Written[] {
    return [...texts].flatMap(numbersIn).flatMap((number) => this.written[number] ?? []);
  }

  heldBy(disk: Disk, owners = [...disk.owners.keys()]): Set<Written> {
    const files = owners.flatMap((owner) => [...disk.files(owner)]);
    return new Set(
      this.among(files.flatMap(([path, bytes]) => /\.md$|^sess/.test(path) ? [bytes] : [])),
    );
  }

  private seenBy(machine: Disk, title: string): Written[] {
    return this.among(machine.seen).filter((other) => other.title === title);
  }

  wrote(version: Written): void {
    this.written.push(version);
    if (version.isLine) return;
    for (const old of this.seenBy(version.machine, version.title)) this.excused.add(old);
  }

  /** `held` is what the purger had of it. Other versions that they have seen may go too. */
  purge(machine: Disk, title: string, held: Written[]): void {
    for (const version of held) this.purged.add(version);
    for (const version of [...held, ...this.seenBy(machine, title)]) {
      this.purgeable.add(version.words ?? version);
    }
  }

  private mayBePurged(version: Written): boolean {
    const isSessionPurged = version.isLine &&
      [...this.purgeable].some(({ title }) => title === version.title);
    return isSessionPurged || this.purgeable.has(version.words ?? version);
  }

  /** The file from before an edit by hand has the same `updated`, so putting it back is an undo. */
  restoringRecords(machine: Disk): void {
    for (const version of this.heldBy(machine)) if (version.isByHand) this.excused.add(version);
  }

  removedByHand(machine: Disk, bytes: Uint8Array | undefined): void {
    for (const version of this.among(bytes ? [bytes] : [])) this.removed.push({ machine, version });
  }

  /** A file that a crashed sync wrote reads as an edit of the version that was deleted by hand. */
  crashed(machine: Disk): void {
    for (const one of this.removed) if (one.machine === machine) this.excused.add(one.version);
  }

  /** Runs something that destroys files. What had no other copy is then gone for good. */
  destroying(disk: Disk, destroy: () => void): void {
    const before = this.heldBy(disk);
    destroy();
    const left = new Set(this.places.flatMap((place) => [...this.heldBy(place)]));
    for (const version of before) if (!left.has(version)) this.excused.add(version);
  }

  /** The same for a purge that a restored backup undid before anybody else had heard of it. */
  forgetLostPurges(): void {
    const stated = this.places.flatMap((place) => [...place.owners.values()])
      .map((files) => decode(files.get(LINEAGE_FILE) ?? new Uint8Array()))
      .flatMap((text) => text.match(/"purged":\[.*?\]/g) ?? []).join();
    for (const version of this.purged) {
      const isKnown = namesOf(version.bytes).some((name) => stated.includes(name));
      if (!isKnown) this.purged.delete(version);
    }
  }

  /** What a merge took from a machine's files can be got back there. */
  checkRecoverable(machine: Disk, before: Set<Written>): void {
    const now = this.heldBy(machine);
    const missing = [...before].filter((version) => !now.has(version));
    if (missing.length === 0) return;
    const kept = this.among(
      [...machine.histories.values()].flatMap((all) => [...all.values()].flat()),
    );
    // A purge erases the record's whole history.
    const titles = new Set([...this.purgeable].map(({ title }) => title));
    const lost = missing.find((version) => !kept.includes(version) && !titles.has(version.title));
    if (lost) throw new Violation("recoverable", `${machine.name} kept no copy of ${label(lost)}`);
  }

  /** What a sync has added to a destination was allowed to go there. */
  checkSent(
    promise: string,
    disk: Disk,
    before: Set<Written>,
    isAllowed: (version: Written) => boolean,
  ): void {
    const sent = [...this.heldBy(disk)].find((version) =>
      !before.has(version) && !isAllowed(version)
    );
    if (sent) throw new Violation(promise, `${label(sent)} was sent to ${disk.name}`);
  }

  /** For the end: what was purged is in no earlier version on a machine, and in no commit. */
  checkHistories(): void {
    for (const place of this.places) {
      const versions = [...place.histories.values()].flatMap((all) => [...all.values()].flat());
      const kept = this.among([...versions, ...place.committed])
        .find((version) => this.purged.has(version) || this.isMovedAndPurged(version));
      if (kept) throw new Violation("history", `${label(kept)} is in the history of ${place.name}`);
    }
  }

  /** Whether the record changed kind right after this version, and was then purged. */
  private isMovedAndPurged(version: Written): boolean {
    return !this.disturbed.has(version.title) &&
      [...this.purged].some(({ parent, isMove }) => isMove && parent === version);
  }

  checkOnlyHolds(disk: Disk, isAllowed: (version: Written) => boolean): void {
    const leaked = [...this.heldBy(disk)].find((version) => !isAllowed(version));
    if (leaked) throw new Violation("unshared", `${label(leaked)} has reached ${disk.name}`);
  }

  hasBeenPersonal(title: string): boolean {
    return this.written.some((version) => version.title === title && version.isPersonal);
  }

  /** For the end, when every machine has synced by every route. */
  checkEnd(machines: Disk[]): void {
    const present = new Set(machines.flatMap((machine) => [...this.heldBy(machine)]));
    const returned = [...this.purged].find((version) => present.has(version));
    if (returned) throw new Violation("purged", `${label(returned)} is still there`);
    const lost = this.written.find((version) =>
      !present.has(version) && !this.excused.has(version) && !this.mayBePurged(version) &&
      // Only a remote has what everybody lets expire, or has a personal record in the place of.
      !((version.isLine || this.hasBeenPersonal(version.title)) &&
        this.places.some((place) => this.heldBy(place).has(version)))
    );
    if (lost) throw new Violation("lost", `${label(lost)} is nowhere`);
    for (const machine of machines) this.checkConflicts(machine);
  }

  /** A record that was only ever edited in turn has no conflict copy. */
  private checkConflicts(machine: Disk): void {
    for (const [owner, files] of machine.owners) {
      const copies = [...files].flatMap(([path, bytes]) =>
        path.includes("-conflict-") ? [bytes] : []
      );
      for (const { title, number } of this.among(copies)) {
        const family = this.written.filter((other) =>
          other.title === title && (other.owner === GLOBAL) === (owner === GLOBAL)
        );
        const isChain = family.every(({ parent }, place) => parent === family[place - 1]);
        if (isChain && !this.disturbed.has(title)) {
          throw new Violation("conflict", `${number} (${title}) conflicts with nobody's edit`);
        }
      }
    }
  }
}
