/**
 * The simulation's test oracle. It records what users did, independently of the merge code, and
 * checks these invariants:
 * - lost: no version disappears without a valid reason.
 * - recoverable: a version that a merge replaces stays in the machine's record history.
 * - purged, history: a purged version is in no vault, record history or git commit.
 * - conflict: edits that were made one after another produce no conflict copy.
 * - consent, personal, unshared: data reaches only the places that it was shared with.
 *
 * `history.ts` checks one more, converged: machines that share a project end with the same files.
 */
import { GLOBAL } from "../../src/home/layout.ts";
import { attempt } from "../../src/system/errors.ts";
import { decodeStrictly } from "../../src/system/stdio.ts";
import { decode } from "../../src/system/text.ts";
import { LINEAGE_FILE, purgeHashesOf } from "../../src/vault/lineage.ts";
import type { Disk } from "./disk.ts";

/** A broken invariant. */
export class Violation extends Error {
  constructor(readonly invariant: string, detail: string) {
    super(`${invariant}: ${detail}`);
  }
}

/** One thing that a user wrote: a version of a record, or a line of a session. */
export interface Version {
  /**
   * The index in `Oracle.written`. The text includes `number-<n>`, so any copy can be identified.
   */
  number: number;
  /** The record's title, or the session's name. */
  title: string;
  owner: string;
  machine: Disk;
  bytes: Uint8Array;
  /** The version that this version was edited from. */
  parent?: Version;
  /** Set by archiving, which keeps the body text: the first version that had the same body. */
  bodyOrigin?: Version;
  isSessionLine?: boolean;
  isByHand?: boolean;
  /** Whether this is the first version after the record changed kind. */
  isMove?: boolean;
  /** The file's `shared` field, if it has one. */
  shared?: boolean;
  /** Whether the record is personal, given `shared` and the record's kind. */
  isPersonal?: boolean;
}

const numbersCache = new WeakMap<Uint8Array, number[]>();

function numbersIn(bytes: Uint8Array): number[] {
  if (!numbersCache.has(bytes)) {
    const text = attempt(() => decodeStrictly(bytes, "it")) ?? "";
    numbersCache.set(
      bytes,
      [...text.matchAll(/number-(\d+)/g)].map(([, number]) => Number(number)),
    );
  }
  return numbersCache.get(bytes) ?? [];
}

const label = ({ number, owner, title }: Version): string => `${number} (${owner}/${title})`;

export class Oracle {
  readonly written: Version[] = [];
  /**
   * Versions that may be missing at the end, for example because someone who had seen them replaced
   * them, or because their only copy was destroyed.
   */
  private readonly mayBeLost = new Set<Version>();
  /** Versions that must be gone at the end. */
  private readonly purged = new Set<Version>();
  /** Versions that a purge is allowed to remove. */
  private readonly purgeable = new Set<Version>();
  private readonly deletedByHand: { machine: Disk; version: Version }[] = [];
  /** Titles for which a conflict is acceptable, as after a restore or a manual deletion. */
  readonly mayConflict = new Set<string>();

  constructor(private readonly disks: Disk[]) {}

  /** Returns the versions whose numbers appear in these file contents. */
  versionsIn(texts: Iterable<Uint8Array>): Version[] {
    return [...texts].flatMap(numbersIn).flatMap((number) => this.written[number] ?? []);
  }

  /** Returns the versions that are in a disk's current record and session files. */
  versionsOn(disk: Disk, owners = [...disk.owners.keys()]): Set<Version> {
    const files = owners.flatMap((owner) => [...disk.files(owner)]);
    return new Set(
      this.versionsIn(files.flatMap(([path, bytes]) => /\.md$|^sess/.test(path) ? [bytes] : [])),
    );
  }

  private seenBy(machine: Disk, title: string): Version[] {
    return this.versionsIn(machine.seenRecords).filter((other) => other.title === title);
  }

  recordWrite(version: Version): void {
    this.written.push(version);
    if (version.isSessionLine) return;
    for (const old of this.seenBy(version.machine, version.title)) this.mayBeLost.add(old);
  }

  /**
   * Records a purge. `purgedVersions` were in the purged files, and must disappear everywhere.
   * Other versions with this title that the machine has seen may disappear too.
   */
  recordPurge(machine: Disk, title: string, purgedVersions: Version[]): void {
    for (const version of purgedVersions) this.purged.add(version);
    for (const version of [...purgedVersions, ...this.seenBy(machine, title)]) {
      this.purgeable.add(version.bodyOrigin ?? version);
    }
  }

  private mayBePurged(version: Version): boolean {
    const isSessionPurged = version.isSessionLine &&
      [...this.purgeable].some(({ title }) => title === version.title);
    return isSessionPurged || this.purgeable.has(version.bodyOrigin ?? version);
  }

  /**
   * Allows manual edits to be lost when records are restored. The file from before a manual edit
   * has the same `updated` time, so restoring that file counts as an undo.
   */
  recordRestore(machine: Disk): void {
    for (const version of this.versionsOn(machine)) {
      if (version.isByHand) this.mayBeLost.add(version);
    }
  }

  recordManualDeletion(machine: Disk, bytes: Uint8Array | undefined): void {
    for (const version of this.versionsIn(bytes ? [bytes] : [])) {
      this.deletedByHand.push({ machine, version });
    }
  }

  /**
   * Allows the versions that were deleted by hand on a crashed machine to be lost. A file that the
   * crashed sync wrote looks like an edit of the deleted version.
   */
  recordCrash(machine: Disk): void {
    for (const deletion of this.deletedByHand) {
      if (deletion.machine === machine) this.mayBeLost.add(deletion.version);
    }
  }

  /**
   * Runs `destroy`, which deletes files from `disk`. Versions with no other copy may then be lost.
   */
  runDestructive(disk: Disk, destroy: () => void): void {
    const before = this.versionsOn(disk);
    destroy();
    const surviving = new Set(this.disks.flatMap((other) => [...this.versionsOn(other)]));
    for (const version of before) if (!surviving.has(version)) this.mayBeLost.add(version);
  }

  /**
   * Stops expecting a purge that a restored backup undid before the purge reached any other disk.
   */
  forgetLostPurges(): void {
    const purgeLists = this.disks.flatMap((disk) => [...disk.owners.values()])
      .map((files) => decode(files.get(LINEAGE_FILE) ?? new Uint8Array()))
      .flatMap((text) => text.match(/"purged":\[.*?\]/g) ?? []).join();
    for (const version of this.purged) {
      const isKnown = purgeHashesOf(version.bytes).some((name) => purgeLists.includes(name));
      if (!isKnown) this.purged.delete(version);
    }
  }

  /** Checks that each version that a merge removed from a machine is in that machine's history. */
  checkRecoverable(machine: Disk, before: Set<Version>): void {
    const current = this.versionsOn(machine);
    const missing = [...before].filter((version) => !current.has(version));
    if (missing.length === 0) return;
    const retained = this.versionsIn(
      [...machine.histories.values()].flatMap((ownerHistory) => [...ownerHistory.values()].flat()),
    );
    // A purge erases the record's whole history.
    const titles = new Set([...this.purgeable].map(({ title }) => title));
    const lost = missing.find((version) =>
      !retained.includes(version) && !titles.has(version.title)
    );
    if (lost) throw new Violation("recoverable", `${machine.name} kept no copy of ${label(lost)}`);
  }

  /** Checks that every version that a sync added to `disk` was allowed to go there. */
  checkSent(
    invariant: string,
    disk: Disk,
    before: Set<Version>,
    isAllowed: (version: Version) => boolean,
  ): void {
    const sent = [...this.versionsOn(disk)].find((version) =>
      !before.has(version) && !isAllowed(version)
    );
    if (sent) throw new Violation(invariant, `${label(sent)} was sent to ${disk.name}`);
  }

  /** Checks, at the end, that no purged version remains in a record history or a git commit. */
  checkHistories(): void {
    for (const disk of this.disks) {
      const versions = [...disk.histories.values()].flatMap((ownerHistory) =>
        [...ownerHistory.values()].flat()
      );
      const retained = this.versionsIn([...versions, ...disk.committed])
        .find((version) => this.purged.has(version) || this.isMovedAndPurged(version));
      if (retained) {
        throw new Violation("history", `${label(retained)} is in the history of ${disk.name}`);
      }
    }
  }

  /** Returns whether the record changed kind right after this version, and was then purged. */
  private isMovedAndPurged(version: Version): boolean {
    return !this.mayConflict.has(version.title) &&
      [...this.purged].some(({ parent, isMove }) => isMove && parent === version);
  }

  checkOnlyHolds(disk: Disk, isAllowed: (version: Version) => boolean): void {
    const leaked = [...this.versionsOn(disk)].find((version) => !isAllowed(version));
    if (leaked) throw new Violation("unshared", `${label(leaked)} has reached ${disk.name}`);
  }

  hasBeenPersonal(title: string): boolean {
    return this.written.some((version) => version.title === title && version.isPersonal);
  }

  /** Checks the final state, after every machine has synced by every route. */
  checkEnd(machines: Disk[]): void {
    const present = new Set(machines.flatMap((machine) => [...this.versionsOn(machine)]));
    const survivor = [...this.purged].find((version) => present.has(version));
    if (survivor) throw new Violation("purged", `${label(survivor)} is still there`);
    const lost = this.written.find((version) =>
      !present.has(version) && !this.mayBeLost.has(version) && !this.mayBePurged(version) &&
      // It is enough for a remote to have a session line that expired on every machine, or a
      // version whose title every machine uses for a personal record.
      !((version.isSessionLine || this.hasBeenPersonal(version.title)) &&
        this.disks.some((disk) => this.versionsOn(disk).has(version)))
    );
    if (lost) throw new Violation("lost", `${label(lost)} is nowhere`);
    for (const machine of machines) this.checkConflicts(machine);
  }

  /** Checks that a record whose edits form a single chain has no conflict copy. */
  private checkConflicts(machine: Disk): void {
    for (const [owner, files] of machine.owners) {
      const copies = [...files].flatMap(([path, bytes]) =>
        path.includes("-conflict-") ? [bytes] : []
      );
      for (const { title, number } of this.versionsIn(copies)) {
        const recordVersions = this.written.filter((other) =>
          other.title === title && (other.owner === GLOBAL) === (owner === GLOBAL)
        );
        const isChain = recordVersions.every(({ parent }, index) =>
          parent === recordVersions[index - 1]
        );
        if (isChain && !this.mayConflict.has(title)) {
          throw new Violation("conflict", `${number} (${title}) conflicts with nobody's edit`);
        }
      }
    }
  }
}
