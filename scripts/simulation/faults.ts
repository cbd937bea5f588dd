/**
 * Bugs of earlier releases, injected around the current merge code to prove that the simulation
 * detects each of them.
 */
import { classifyPath, tombstoneFile } from "../../src/sync/merge/files.ts";
import type { SyncScope } from "../../src/sync/git/scope.ts";
import { encode } from "../../src/system/text.ts";
import { afterRemoval, LINEAGE_FILE, versionOf } from "../../src/vault/lineage.ts";
import { TOMBSTONE } from "../../src/vault/tombstones.ts";
import type { Disk } from "./disk.ts";
import { changeLineages, historyKey } from "./user_actions.ts";

/**
 * An injected bug: callbacks that tamper with a machine, and switches that the simulation reads.
 */
export interface Fault {
  /** The invariants that the fault is expected to violate (see `oracle.ts`). */
  violates: string[];
  setUp?(machine: Disk): void;
  beforeSync?(machine: Disk, other: Disk): void;
  afterFailure?(machine: Disk): void;
  afterExpiry?(machine: Disk, owner: string, path: string): void;
  beforeLink?(machine: Disk, from: string, into: string): void;
  purgeLeavesCopies?: boolean;
  /** Overrides which data takes part in a sync with a single-project remote. */
  scope?: Partial<SyncScope>;
  assumesYes?: boolean;
  keepsGitHistory?: boolean;
  afterMove?(machine: Disk, owner: string, path: string): void;
}

function recordPaths(disk: Disk, owner: string): string[] {
  return [...disk.files(owner).keys()].filter((path) =>
    classifyPath(owner, path)?.type === "record"
  );
}

/** Deletes each record that has a tombstone among `tombstones`, ignoring the record's version. */
function deleteTombstoned(disk: Disk, owner: string, tombstones: Map<string, Uint8Array>): void {
  for (const path of recordPaths(disk, owner)) {
    if (tombstones.has(tombstoneFile(historyKey(owner, path)))) disk.files(owner).delete(path);
  }
}

export const FAULTS: Record<string, Fault> = {
  "a missing or unreadable file is taken for a deletion": {
    violates: ["lost"],
    beforeSync(machine) {
      for (const owner of machine.owners.keys()) {
        const paths = machine.unreadableOwner === owner ? [] : recordPaths(machine, owner);
        const keys = paths.map((path) => historyKey(owner, path));
        changeLineages(machine, owner, (lineages) => {
          for (const [key, lineage] of lineages) {
            if (!keys.includes(key)) lineages.set(key, afterRemoval(lineage, []));
          }
        });
      }
    },
  },
  "a tombstone does not say what it killed": {
    violates: ["lost"],
    beforeSync(machine, other) {
      for (const owner of machine.owners.keys()) {
        deleteTombstoned(machine, owner, other.files(owner));
      }
    },
  },
  "a link lets one project's tombstone erase the other's record": {
    violates: ["lost"],
    beforeLink(machine, from, into) {
      deleteTombstoned(machine, from, machine.files(into));
      deleteTombstoned(machine, into, machine.files(from));
    },
  },
  "an expired session is deleted everywhere": {
    violates: ["lost"],
    afterExpiry: (machine, owner, path) =>
      machine.put(owner, tombstoneFile(historyKey(owner, path)), encode(TOMBSTONE)),
  },
  "files move as text": {
    violates: ["lost", "converged"],
    setUp: (machine) => machine.transform = (bytes) => encode(new TextDecoder().decode(bytes)),
  },
  "what was agreed is only noted after a reply": {
    violates: ["conflict"],
    afterFailure(machine) {
      machine.histories.clear();
      for (const files of machine.owners.values()) files.delete(LINEAGE_FILE);
    },
  },
  "a purge leaves the conflict copies": { violates: ["purged"], purgeLeavesCopies: true },
  "a replaced version is not kept": {
    violates: ["recoverable"],
    setUp: (machine) => machine.keepsVersions = false,
  },
  "a sync sends every project": {
    violates: ["unshared", "consent"],
    scope: { projects: undefined },
  },
  "the whole vault, or a further project, leaves without a yes": {
    violates: ["consent"],
    assumesYes: true,
  },
  "syncSessions sends sessions to a team": {
    violates: ["consent"],
    scope: { sessions: () => "both" },
  },
  "personal records go to a team": { violates: ["personal"], scope: { audience: "self" } },
  "a purge leaves git's history": { violates: ["history"], keepsGitHistory: true },
  "a purge does not follow a change of kind": {
    violates: ["history"],
    afterMove(machine, owner, path) {
      machine.history(owner).delete(historyKey(owner, path));
      changeLineages(machine, owner, (lineages) => lineages.delete(historyKey(owner, path)));
      // The first version under the new kind would still link the two, so remove it too.
      const moved = versionOf(machine.files(owner).get(path) ?? encode(""));
      changeLineages(machine, owner, (lineages) => {
        for (const { versions } of lineages.values()) delete versions[moved];
      });
    },
  },
};
