/** Decides who may see a personal record. `sync/merge/personal.ts` decides whether it is synced. */
import type { Context } from "../../home/context.ts";
import { isPersonal, type MemoryRecord, type RecordAddress } from "./record.ts";
import { sharedBeforeTest } from "../../migrations/visible_personal_records.ts";

type Ownership = RecordAddress & Pick<MemoryRecord, "shared" | "visitor" | "author">;

const isSameName = (a?: string, b?: string): boolean => a?.toLowerCase() === b?.toLowerCase();

/** Makes a test of whether the caller may see a record: it is shared, or it is the caller's own. */
export function visibilityTest({ env, visitor }: Context): (record: Ownership) => boolean {
  const wasShared = sharedBeforeTest(env);
  return (record) => {
    if (!isPersonal(record) || isSameName(record.visitor, visitor?.person)) return true;
    if (record.visitor || record.shared === false) return false;
    // The record names no owner. See `earlier_team.ts` and `visible_personal_records.ts` in
    // `migrations/`.
    const authors = [visitor?.person, ...visitor?.earlierTeam ?? []];
    return authors.some((name) => name && isSameName(name, record.author)) || wasShared(record);
  };
}

/**
 * Sets `visitor` on a personal record that a server's client saves, to mark the record as that
 * person's.
 */
export function withVisitorAsOwner({ visitor }: Context, record: MemoryRecord): MemoryRecord {
  return isPersonal(record) && visitor?.person ? { ...record, visitor: visitor.person } : record;
}
