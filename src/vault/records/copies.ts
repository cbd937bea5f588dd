/**
 * Which records are near copies of each other. A copy is hidden, so the test is strict: the same
 * telling words in the same order, about the same files and commands.
 */
import { wordingOf } from "../../text/wording.ts";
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

export interface Copies<T> {
  /** The record to tell, or to keep. */
  best: T;
  others: T[];
}

/** Undefined for a record that never counts as a copy. */
export function recordWording(
  { kind, status, keep, title, body }: MemoryRecord,
): string | undefined {
  return keep || kind === "scratch" || !isOpen(status) ? undefined : wordingOf(title, body);
}

/** Equal for records that are copies of each other. */
export function copyKey({ wording, paths, commands = [] }: Comparable): string | undefined {
  return wording && JSON.stringify([wording, paths.toSorted(), commands.toSorted()]);
}

/**
 * Makes a function that is given records, best first, and puts each into the group of its copies.
 * Nothing else hides a person's critical trap. With `forEveryone` the groups serve several people, so
 * a personal record hides nothing but the same person's records.
 */
export function copyGatherer<T extends Comparable>(forEveryone = false): (record: T) => Copies<T> {
  const groups = new Map<string, Copies<T>>();
  return (record) => {
    const audience = forEveryone && isPersonal(record) ? `for ${record.visitor}` : "";
    const key = record.wording && audience + copyKey(record);
    const group = key && groups.get(key);
    if (!group || (isProtected(record) && !isProtected(group.best))) {
      const own = { best: record, others: [] };
      if (key) groups.set(key, own);
      return own;
    }
    group.others.push(record);
    return group;
  };
}

/** Every record in one group, in the order of each group's first record. */
export function groupCopies<T extends Comparable>(records: T[]): Copies<T>[] {
  return [...new Set(records.map(copyGatherer<T>()))];
}
