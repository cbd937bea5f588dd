/**
 * How a purge and a change of kind are written into an owner's lineages. A record that changes kind
 * gets a new key. Its versions so far are then "removed" under the old key and "replaced" under the
 * new key, and those shared hashes are what lets a purge follow it in either direction.
 */
import {
  afterPurge,
  afterRemoval,
  createdLineOf,
  isPurged,
  type Lineage,
  type Lineages,
  NO_LINEAGE,
  versionOf,
  versionsInState,
  versionStateOf,
  withPurged,
  withVersionState,
} from "./lineage.ts";

/**
 * What a machine has under one key: the record's file, if there is one, and its earlier versions.
 */
export interface RecordTexts {
  current?: Uint8Array;
  earlier: Uint8Array[];
}

export const allTexts = (
  { current, earlier }: RecordTexts,
): Uint8Array[] => [...current ? [current] : [], ...earlier];

/** Records that the record with these texts has moved from one key to another. */
export function recordMove(lineages: Lineages, from: string, to: string, texts: RecordTexts): void {
  const before = lineages.get(from) ?? NO_LINEAGE;
  const movedRecord = withoutFormerRecord(before, texts);
  const current = texts.current && versionOf(texts.current);
  const pastVersions = versionsInState(
    afterRemoval(movedRecord.lineage, movedRecord.texts),
    "removed",
  )
    .filter((version) => version !== current);
  lineages.set(from, afterRemoval(before, allTexts(texts)));
  lineages.set(to, withVersionState(lineages.get(to) ?? NO_LINEAGE, "replaced", pastVersions));
}

/** Leaves out the versions of another record, which had this key until it moved to another kind. */
function withoutFormerRecord(
  lineage: Lineage,
  texts: RecordTexts,
): { lineage: Lineage; texts: Uint8Array[] } {
  const removed = versionsInState(lineage, "removed");
  const all = allTexts(texts);
  if (!texts.current || removed.length === 0) return { lineage, texts: all };
  const formerCreatedLines = new Set(
    all.filter((bytes) => removed.includes(versionOf(bytes))).map(createdLineOf),
  );
  formerCreatedLines.delete(createdLineOf(texts.current));
  const versions = Object.entries(lineage.versions).filter(([version]) =>
    !removed.includes(version)
  );
  return {
    lineage: { ...lineage, versions: Object.fromEntries(versions) },
    texts: all.filter((bytes) => !formerCreatedLines.has(createdLineOf(bytes))),
  };
}

/** Returns the keys under which one of these versions is "removed": the record's earlier kinds. */
export function formerKeys(lineages: Lineages, purged: string[]): string[] {
  const purgedHashes = new Set(purged);
  return [...lineages].flatMap(([key, lineage]) =>
    Object.keys(lineage.versions).some((version) =>
        purgedHashes.has(version) && versionStateOf(lineage, version) === "removed"
      )
      ? key
      : []
  );
}

/**
 * Returns the other keys that list a version that was removed under `key`: the record's later
 * kinds.
 */
export function laterKeys(lineages: Lineages, key: string, removed: string[]): string[] {
  if (removed.length === 0) return [];
  return [...lineages].flatMap(([other, { versions }]) =>
    other !== key && removed.some((version) => version in versions) ? other : []
  );
}

/**
 * Records the purge of a record and its conflict copies. `textsByKey` has the record first, then
 * the copies. Returns the keys that the record had under earlier kinds, where the purge is recorded
 * too.
 */
export function recordPurge(
  lineages: Lineages,
  textsByKey: Map<string, RecordTexts>,
  byPerson: boolean,
): string[] {
  const members = [...textsByKey].map(([key, texts]) => (
    { key, ...withoutFormerRecord(lineages.get(key) ?? NO_LINEAGE, texts) }
  ));
  const earlierKeys = new Set<string>();
  const addPurged = (key: string, purgedHashes: string[]): unknown =>
    lineages.set(key, withPurged(lineages.get(key) ?? NO_LINEAGE, purgedHashes));
  for (const [index, { key, lineage, texts }] of members.entries()) {
    // On another machine, a conflict copy's text may still be stored under the record's own name.
    const covered = index === 0 ? members.flatMap(({ texts }) => texts) : texts;
    const { purged } = afterPurge(lineage, covered, byPerson);
    addPurged(key, purged);
    for (const other of formerKeys(lineages, purged)) {
      addPurged(other, purged);
      earlierKeys.add(other);
    }
  }
  return [...earlierKeys].filter((key) => !textsByKey.has(key));
}

/**
 * Makes a test of whether a purge erases an earlier version, given all the texts under its key.
 * Every version of the purged record is erased. Versions of another record that once had the same
 * key are kept; their `created` line differs.
 */
export function purgedVersionTest(
  lineage: Lineage,
  texts: Uint8Array[],
): (bytes: Uint8Array) => boolean {
  const created = new Set(texts.filter((bytes) => isPurged(lineage, bytes)).map(createdLineOf));
  return (bytes) => createdLineOf(bytes) === undefined || created.has(createdLineOf(bytes));
}
