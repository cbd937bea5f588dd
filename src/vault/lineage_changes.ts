/**
 * How a purge and a change of kind are written into an owner's lineages. A record that changes kind
 * gets a new key. Its versions so far are then "removed" under the old key and "replaced" under the
 * new key, and those shared hashes are what lets a purge follow it in either direction.
 */
import {
  afterPurge,
  afterRemoval,
  createdOf,
  fateOf,
  isPurged,
  type Lineage,
  type Lineages,
  NO_LINEAGE,
  versionOf,
  versionsThatAre,
  withFate,
  withPurged,
} from "./lineage.ts";

/** What a machine has under one key: the record's file, if there is one, and its earlier versions. */
export interface Texts {
  current?: Uint8Array;
  earlier: Uint8Array[];
}

export const allTexts = (
  { current, earlier }: Texts,
): Uint8Array[] => [...current ? [current] : [], ...earlier];

/** Notes that the record with these texts has moved from one key to another. */
export function noteMove(lineages: Lineages, from: string, to: string, texts: Texts): void {
  const before = lineages.get(from) ?? NO_LINEAGE;
  const own = withoutFormerRecord(before, texts);
  const current = texts.current && versionOf(texts.current);
  const past = versionsThatAre(afterRemoval(own.lineage, own.texts), "removed")
    .filter((version) => version !== current);
  lineages.set(from, afterRemoval(before, allTexts(texts)));
  lineages.set(to, withFate(lineages.get(to) ?? NO_LINEAGE, "replaced", past));
}

/** Leaves out the versions of another record, which had this key until it moved to another kind. */
function withoutFormerRecord(
  lineage: Lineage,
  texts: Texts,
): { lineage: Lineage; texts: Uint8Array[] } {
  const removed = versionsThatAre(lineage, "removed");
  const all = allTexts(texts);
  if (!texts.current || removed.length === 0) return { lineage, texts: all };
  const former = new Set(all.filter((bytes) => removed.includes(versionOf(bytes))).map(createdOf));
  former.delete(createdOf(texts.current));
  const versions = Object.entries(lineage.versions).filter(([version]) =>
    !removed.includes(version)
  );
  return {
    lineage: { ...lineage, versions: Object.fromEntries(versions) },
    texts: all.filter((bytes) => !former.has(createdOf(bytes))),
  };
}

/** The keys under which one of these purged versions was removed: the record's earlier kinds. */
export function formerKeys(lineages: Lineages, purged: string[]): string[] {
  const names = new Set(purged);
  return [...lineages].flatMap(([key, lineage]) =>
    Object.keys(lineage.versions).some((one) =>
        names.has(one) && fateOf(lineage, one) === "removed"
      )
      ? key
      : []
  );
}

/** The other keys that know a version which was removed under `key`: the record's later kinds. */
export function laterKeys(lineages: Lineages, key: string, removed: string[]): string[] {
  if (removed.length === 0) return [];
  return [...lineages].flatMap(([other, { versions }]) =>
    other !== key && removed.some((version) => version in versions) ? other : []
  );
}

/**
 * Notes the purge of a record and its conflict copies, given the texts under each key, the record's
 * first. Gives the keys that the record had under earlier kinds, where the purge is noted too.
 */
export function notePurge(
  lineages: Lineages,
  family: Map<string, Texts>,
  byPerson: boolean,
): string[] {
  const members = [...family].map(([key, texts]) => (
    { key, ...withoutFormerRecord(lineages.get(key) ?? NO_LINEAGE, texts) }
  ));
  const former = new Set<string>();
  const note = (key: string, names: string[]): unknown =>
    lineages.set(key, withPurged(lineages.get(key) ?? NO_LINEAGE, names));
  for (const [index, { key, lineage, texts }] of members.entries()) {
    // Elsewhere the text of a conflict copy may still be under the record's own name.
    const covered = index === 0 ? members.flatMap(({ texts }) => texts) : texts;
    const { purged } = afterPurge(lineage, covered, byPerson);
    note(key, purged);
    for (const other of formerKeys(lineages, purged)) {
      note(other, purged);
      former.add(other);
    }
  }
  return [...former].filter((key) => !family.has(key));
}

/**
 * Makes a test of whether a purge takes an earlier version, given all texts under its key. It takes
 * every version of the purged record, and spares those of another record that has had the same key.
 */
export function purgedVersionTest(
  lineage: Lineage,
  texts: Uint8Array[],
): (bytes: Uint8Array) => boolean {
  const created = new Set(texts.filter((bytes) => isPurged(lineage, bytes)).map(createdOf));
  return (bytes) => createdOf(bytes) === undefined || created.has(createdOf(bytes));
}
