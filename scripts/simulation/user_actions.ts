/** Simulated user actions. Each changes a vault's files in the same way as the real command. */
import { ownerFolder } from "../../src/home/layout.ts";
import { classifyPath, tombstoneFile } from "../../src/sync/merge/files.ts";
import { encode, joinBytes } from "../../src/system/text.ts";
import { isoTime } from "../../src/system/time.ts";
import {
  LINEAGE_FILE,
  type Lineages,
  NO_LINEAGE,
  parseLineages,
  serialiseLineages,
} from "../../src/vault/lineage.ts";
import {
  purgedVersionTest,
  recordMove,
  recordPurge,
  type RecordTexts,
} from "../../src/vault/lineage_changes.ts";
import { hashedRecordKey, TOMBSTONE } from "../../src/vault/tombstones.ts";
import type { Disk } from "./disk.ts";
import type { Oracle, Version } from "./oracle.ts";

/** The location of one file on one machine. */
export interface FileLocation {
  machine: Disk;
  owner: string;
  path: string;
}

/** Returns the key for a file's history and lineage, which is the name of its tombstone. */
export function historyKey(owner: string, path: string): string {
  const file = classifyPath(owner, path);
  if (!file || !("id" in file)) throw new Error(`${ownerFolder(owner)}/${path} has no id`);
  return hashedRecordKey(file.id);
}

/** Returns `cents` for both `records/trap/cents.md` and `records/trap/cents-conflict-1.md`. */
export const titleOf = (path: string): string =>
  /\/([a-z0-9]+)(?:-conflict-.*|\.\w+)$/.exec(path)?.[1] ?? "";

export function changeLineages(
  machine: Disk,
  owner: string,
  change: (allLineages: Lineages) => void,
): void {
  const lineages = parseLineages(machine.files(owner).get(LINEAGE_FILE));
  change(lineages);
  machine.put(owner, LINEAGE_FILE, serialiseLineages(lineages));
}

function textsOf({ machine, owner, path }: FileLocation): RecordTexts {
  const earlier = machine.history(owner).get(historyKey(owner, path)) ?? [];
  return { current: machine.files(owner).get(path), earlier };
}

const utf16 = (text: string): Uint8Array =>
  new Uint8Array(Uint16Array.from(`\uFEFF${text}`, (letter) => letter.charCodeAt(0)).buffer);

const timestamps = new WeakMap<Version, { created: number; updated: number }>();

export type SaveKind =
  | "save"
  | "archive"
  | "hand edit"
  | "hand edit in UTF-16"
  | "change of sharing";

/**
 * Writes a record's next version. With `from`, the record also moves from another kind's folder.
 */
export function saveRecord(
  oracle: Oracle,
  file: FileLocation,
  saveKind: SaveKind,
  now: number,
  from = file,
): void {
  const { machine, owner, path } = file;
  const oldBytes = machine.files(owner).get(from.path);
  const [parent] = oracle.versionsIn(oldBytes ? [oldBytes] : []);
  const parentTimes = parent && timestamps.get(parent);
  const isByHand = saveKind.startsWith("hand");
  const [created, updated] = [
    parentTimes?.created ?? now,
    isByHand && parentTimes ? parentTimes.updated : now,
  ];
  const number = oracle.written.length;
  const bodyOrigin = saveKind === "archive" && parent ? parent.bodyOrigin ?? parent : undefined;
  const shared = saveKind === "change of sharing" ? !!parent?.isPersonal : parent?.shared;
  const isPersonal = !(shared ?? !path.includes("/preference/"));
  const text = `---\ntags: [number-${number}]\nstatus: ${bodyOrigin ? "archived" : "active"}\n` +
    (shared === undefined ? "" : `shared: ${shared ? "yes" : "no"}\n`) +
    `created: ${isoTime(created)}\nupdated: ${isoTime(updated)}\n---\n\nText ${
      bodyOrigin?.number ?? number
    }\n`;
  const bytes = saveKind === "hand edit in UTF-16" ? utf16(text) : encode(text);
  const version = {
    number,
    title: titleOf(path),
    owner,
    machine,
    bytes,
    parent,
    bodyOrigin,
    shared,
    isPersonal,
    isByHand,
    isMove: from !== file,
  };
  timestamps.set(version, { created, updated });
  oracle.recordWrite(version);
  const key = historyKey(owner, path);
  if (from !== file) {
    const earlier = [...textsOf(from).earlier, ...oldBytes ? [oldBytes] : []];
    const formerKey = historyKey(owner, from.path);
    changeLineages(
      machine,
      owner,
      (allLineages) => recordMove(allLineages, formerKey, key, { current: bytes, earlier }),
    );
    machine.addToHistory(owner, key, ...earlier);
    machine.history(owner).delete(formerKey);
    machine.files(owner).delete(from.path);
  }
  if (!isByHand) {
    machine.files(owner).delete(tombstoneFile(key));
    machine.addToHistory(owner, key, ...oldBytes ? [oldBytes] : [], bytes);
  }
  machine.put(owner, path, bytes);
}

/** Appends a line to a session, unless the session has been purged. */
export function appendSessionLine(
  oracle: Oracle,
  { machine, owner, path }: FileLocation,
  now: number,
): void {
  if (machine.files(owner).has(tombstoneFile(historyKey(owner, path)))) return;
  const number = oracle.written.length;
  const bytes = encode(`{"id":"number-${number}","at":${now}}\n`);
  oracle.recordWrite({ number, title: titleOf(path), owner, machine, bytes, isSessionLine: true });
  machine.put(owner, path, joinBytes([machine.files(owner).get(path) ?? encode(""), bytes]));
}

/**
 * Purges a record or a session. The real command also removes conflict copies. Without `withCopies`
 * they stay, which reproduces a bug of release 0.1.0.
 */
export function purge(oracle: Oracle, file: FileLocation, withCopies: boolean): void {
  const { machine, owner, path } = file;
  const files = machine.files(owner);
  const copies = [...files.keys()].filter((other) =>
    other.startsWith(path.replace(/\.md$/, "-conflict-")) && other !== path
  );
  const purgedTexts = [path, ...copies].flatMap((filePath) => files.get(filePath) ?? []);
  oracle.recordPurge(machine, titleOf(path), oracle.versionsIn(purgedTexts));
  const purgedPaths = [path, ...withCopies ? copies : []];
  if (path.startsWith("records/")) {
    const texts = purgedPaths.map((path) =>
      [historyKey(owner, path), textsOf({ ...file, path })] as const
    );
    changeLineages(machine, owner, (allLineages) => {
      for (const key of recordPurge(allLineages, new Map(texts), true)) {
        const earlier = machine.history(owner).get(key) ?? [];
        const isErased = purgedVersionTest(allLineages.get(key) ?? NO_LINEAGE, earlier);
        machine.history(owner).set(key, earlier.filter((bytes) => !isErased(bytes)));
      }
    });
  }
  for (const path of purgedPaths) {
    files.set(tombstoneFile(historyKey(owner, path)), encode(TOMBSTONE));
    files.delete(path);
    machine.history(owner).delete(historyKey(owner, path));
  }
}
