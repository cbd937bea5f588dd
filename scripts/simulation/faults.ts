/** The faults of earlier releases, put back around today's merge, to show that the simulation catches each. */
import { classify, tombstoneFile } from "../../src/sync/merge/files.ts";
import type { Scope } from "../../src/sync/git/scope.ts";
import { decode, encode } from "../../src/system/text.ts";
import { afterRemoval, LINEAGE_FILE, versionOf } from "../../src/vault/lineage.ts";
import { TOMBSTONE } from "../../src/vault/tombstones.ts";
import type { Disk } from "./disk.ts";
import { changeLineages, keyOf } from "./people.ts";

export interface Fault {
  /** The promises that it may be caught breaking. */
  breaks: string[];
  setUp?(machine: Disk): void;
  beforeSync?(machine: Disk, other: Disk): void;
  afterFailure?(machine: Disk): void;
  afterExpiry?(machine: Disk, owner: string, path: string): void;
  beforeLink?(machine: Disk, from: string, into: string): void;
  purgeLeavesCopies?: boolean;
  /** Overrides what takes part in a sync with a one-project remote. */
  scope?: Partial<Scope>;
  assumesYes?: boolean;
  keepsGitHistory?: boolean;
  afterMove?(machine: Disk, owner: string, path: string): void;
}

function recordsOf(disk: Disk, owner: string): string[] {
  return [...disk.files(owner).keys()].filter((path) => classify(owner, path)?.type === "record");
}

/** Deletes each record that a tombstone in the other folder names, whichever version it is. */
function bury(disk: Disk, owner: string, tombstones: Map<string, Uint8Array>): void {
  for (const path of recordsOf(disk, owner)) {
    if (tombstones.has(tombstoneFile(keyOf(owner, path)))) disk.files(owner).delete(path);
  }
}

export const FAULTS: Record<string, Fault> = {
  "a missing or unreadable file is taken for a deletion": {
    breaks: ["lost"],
    beforeSync(machine) {
      for (const owner of machine.owners.keys()) {
        const paths = machine.unreadable === owner ? [] : recordsOf(machine, owner);
        const keys = paths.map((path) => keyOf(owner, path));
        changeLineages(machine, owner, (all) => {
          for (const [key, lineage] of all) {
            if (!keys.includes(key)) all.set(key, afterRemoval(lineage, []));
          }
        });
      }
    },
  },
  "a tombstone does not say what it killed": {
    breaks: ["lost"],
    beforeSync(machine, other) {
      for (const owner of machine.owners.keys()) bury(machine, owner, other.files(owner));
    },
  },
  "a link lets one project's tombstone erase the other's record": {
    breaks: ["lost"],
    beforeLink(machine, from, into) {
      bury(machine, from, machine.files(into));
      bury(machine, into, machine.files(from));
    },
  },
  "an expired session is deleted everywhere": {
    breaks: ["lost"],
    afterExpiry: (machine, owner, path) =>
      machine.put(owner, tombstoneFile(keyOf(owner, path)), encode(TOMBSTONE)),
  },
  "files move as text": {
    breaks: ["lost", "converged"],
    setUp: (machine) => machine.transform = (bytes) => encode(decode(bytes)),
  },
  "what was agreed is only noted after a reply": {
    breaks: ["conflict"],
    afterFailure(machine) {
      machine.histories.clear();
      for (const files of machine.owners.values()) files.delete(LINEAGE_FILE);
    },
  },
  "a purge leaves the conflict copies": { breaks: ["purged"], purgeLeavesCopies: true },
  "a replaced version is not kept": {
    breaks: ["recoverable"],
    setUp: (machine) => machine.keepsVersions = false,
  },
  "a sync sends every project": { breaks: ["unshared", "consent"], scope: { projects: undefined } },
  "the whole vault, or a further project, leaves without a yes": {
    breaks: ["consent"],
    assumesYes: true,
  },
  "syncSessions sends sessions to a team": {
    breaks: ["consent"],
    scope: { sessions: () => "both" },
  },
  "personal records go to a team": { breaks: ["personal"], scope: { audience: "self" } },
  "a purge leaves git's history": { breaks: ["history"], keepsGitHistory: true },
  "a purge does not follow a change of kind": {
    breaks: ["history"],
    afterMove(machine, owner, path) {
      machine.history(owner).delete(keyOf(owner, path));
      changeLineages(machine, owner, (all) => all.delete(keyOf(owner, path)));
      // The first version under the new kind is then the only link, so it is left out too.
      const moved = versionOf(machine.files(owner).get(path) ?? encode(""));
      changeLineages(machine, owner, (all) => {
        for (const { versions } of all.values()) delete versions[moved];
      });
    },
  },
};
