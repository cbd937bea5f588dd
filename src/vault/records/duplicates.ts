/**
 * Groups records that are near duplicates. A duplicate is hidden, so the test is strict: the same
 * significant terms in the same order, and the same paths and commands.
 */
import { normalisedWording } from "../../text/wording.ts";
import {
  isOpen,
  isPersonal,
  isProtected,
  type MemoryRecord,
  type RecordSummary,
} from "./record.ts";

export type Comparable = Pick<
  RecordSummary,
  "kind" | "severity" | "origin" | "paths" | "commands" | "stop" | "shared" | "visitor" | "wording"
>;

export interface DuplicateGroup<T> {
  /** The record to show or keep. */
  best: T;
  others: T[];
}

/**
 * Returns the terms by which duplicates are compared, or undefined if the record never counts as
 * one.
 */
export function recordWording(
  { kind, status, keep, title, body }: MemoryRecord,
): string | undefined {
  return keep || kind === "scratch" || !isOpen(status) ? undefined : normalisedWording(title, body);
}

/** Returns a key that is equal for duplicate records. */
export function duplicateKey({ wording, paths, commands = [] }: Comparable): string | undefined {
  return wording && JSON.stringify([wording, paths.toSorted(), commands.toSorted()]);
}

/**
 * Makes a function that takes records, best first, and returns each record's group of duplicates. A
 * protected record is never hidden behind an unprotected record. With `forEveryone` the groups
 * serve several people, so a personal record is grouped only with the same person's records.
 */
export function duplicateGrouper<T extends Comparable>(
  forEveryone = false,
): (record: T) => DuplicateGroup<T> {
  const groups = new Map<string, DuplicateGroup<T>>();
  return (record) => {
    const audience = forEveryone && isPersonal(record) ? `for ${record.visitor}` : "";
    const key = record.wording && audience + duplicateKey(record);
    const group = key && groups.get(key);
    if (!group || (isProtected(record) && !isProtected(group.best))) {
      const newGroup = { best: record, others: [] };
      if (key) groups.set(key, newGroup);
      return newGroup;
    }
    group.others.push(record);
    return group;
  };
}

/** Groups records with their duplicates, in the order of each group's first record. */
export function groupDuplicates<T extends Comparable>(records: T[]): DuplicateGroup<T>[] {
  return [...new Set(records.map(duplicateGrouper<T>()))];
}
