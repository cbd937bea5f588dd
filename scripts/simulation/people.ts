/** What people do to their own vaults, with the same effect on the files as the commands have. */
import { ownerFolder } from "../../src/home/layout.ts";
import { classify, tombstoneFile } from "../../src/sync/merge/files.ts";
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
  noteMove,
  notePurge,
  purgedVersionTest,
  type Texts,
} from "../../src/vault/lineage_changes.ts";
import { TOMBSTONE, tombstoneName } from "../../src/vault/tombstones.ts";
import type { Disk } from "./disk.ts";
import type { Oracle, Written } from "./oracle.ts";

/** One file of one machine. */
export interface Spot {
  machine: Disk;
  owner: string;
  path: string;
}

export function keyOf(owner: string, path: string): string {
  const file = classify(owner, path);
  if (!file || !("id" in file)) throw new Error(`${ownerFolder(owner)}/${path} has no id`);
  return tombstoneName(file.id);
}

export const titleOf = (path: string): string =>
  /\/([a-z0-9]+)(?:-conflict-.*|\.\w+)$/.exec(path)?.[1] ?? "";

export function changeLineages(
  machine: Disk,
  owner: string,
  change: (all: Lineages) => void,
): void {
  const lineages = parseLineages(machine.files(owner).get(LINEAGE_FILE));
  change(lineages);
  machine.put(owner, LINEAGE_FILE, serialiseLineages(lineages));
}

function textsOf({ machine, owner, path }: Spot): Texts {
  const earlier = machine.history(owner).get(keyOf(owner, path)) ?? [];
  return { current: machine.files(owner).get(path), earlier };
}

const utf16 = (text: string): Uint8Array =>
  new Uint8Array(Uint16Array.from(`\uFEFF${text}`, (letter) => letter.charCodeAt(0)).buffer);

const times = new WeakMap<Written, { created: number; updated: number }>();

export type Saving = "save" | "archive" | "hand edit" | "hand edit in UTF-16" | "change of sharing";

/** Writes a record's next version. With `from`, the record comes from another kind's folder. */
export function save(oracle: Oracle, spot: Spot, how: Saving, now: number, from = spot): void {
  const { machine, owner, path } = spot;
  const old = machine.files(owner).get(from.path);
  const [parent] = oracle.among(old ? [old] : []);
  const before = parent && times.get(parent);
  const isByHand = how.startsWith("hand");
  const [created, updated] = [before?.created ?? now, isByHand && before ? before.updated : now];
  const number = oracle.written.length;
  const words = how === "archive" && parent ? parent.words ?? parent : undefined;
  const shared = how === "change of sharing" ? !!parent?.isPersonal : parent?.shared;
  const isPersonal = !(shared ?? !path.includes("/preference/"));
  const text = `---\ntags: [number-${number}]\nstatus: ${words ? "archived" : "active"}\n` +
    (shared === undefined ? "" : `shared: ${shared ? "yes" : "no"}\n`) +
    `created: ${isoTime(created)}\nupdated: ${isoTime(updated)}\n---\n\nText ${
      words?.number ?? number
    }\n`;
  const bytes = how === "hand edit in UTF-16" ? utf16(text) : encode(text);
  const version = {
    number,
    title: titleOf(path),
    owner,
    machine,
    bytes,
    parent,
    words,
    shared,
    isPersonal,
    isByHand,
    isMove: from !== spot,
  };
  times.set(version, { created, updated });
  oracle.wrote(version);
  const key = keyOf(owner, path);
  if (from !== spot) {
    const earlier = [...textsOf(from).earlier, ...old ? [old] : []];
    const former = keyOf(owner, from.path);
    changeLineages(
      machine,
      owner,
      (all) => noteMove(all, former, key, { current: bytes, earlier }),
    );
    machine.keep(owner, key, ...earlier);
    machine.history(owner).delete(former);
    machine.files(owner).delete(from.path);
  }
  if (!isByHand) {
    machine.files(owner).delete(tombstoneFile(key));
    machine.keep(owner, key, ...old ? [old] : [], bytes);
  }
  machine.put(owner, path, bytes);
}

export function converse(oracle: Oracle, { machine, owner, path }: Spot, now: number): void {
  if (machine.files(owner).has(tombstoneFile(keyOf(owner, path)))) return;
  const number = oracle.written.length;
  const bytes = encode(`{"id":"number-${number}","at":${now}}\n`);
  oracle.wrote({ number, title: titleOf(path), owner, machine, bytes, isLine: true });
  machine.put(owner, path, joinBytes([machine.files(owner).get(path) ?? encode(""), bytes]));
}

/** `withCopies` is what the command does. Without it, conflict copies stay as in 0.1.0. */
export function purge(oracle: Oracle, spot: Spot, withCopies: boolean): void {
  const { machine, owner, path } = spot;
  const files = machine.files(owner);
  const copies = [...files.keys()].filter((other) =>
    other.startsWith(path.replace(/\.md$/, "-conflict-")) && other !== path
  );
  const held = [path, ...copies].flatMap((one) => files.get(one) ?? []);
  oracle.purge(machine, titleOf(path), oracle.among(held));
  const family = [path, ...withCopies ? copies : []];
  if (path.startsWith("records/")) {
    const texts = family.map((path) => [keyOf(owner, path), textsOf({ ...spot, path })] as const);
    changeLineages(machine, owner, (all) => {
      for (const key of notePurge(all, new Map(texts), true)) {
        const earlier = machine.history(owner).get(key) ?? [];
        const isErased = purgedVersionTest(all.get(key) ?? NO_LINEAGE, earlier);
        machine.history(owner).set(key, earlier.filter((bytes) => !isErased(bytes)));
      }
    });
  }
  for (const path of family) {
    files.set(tombstoneFile(keyOf(owner, path)), encode(TOMBSTONE));
    files.delete(path);
    machine.history(owner).delete(keyOf(owner, path));
  }
}
