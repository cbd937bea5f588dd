/** Who may see a personal record. Whether one may travel is decided in `sync/merge/personal.ts`. */
import type { Context } from "../../home/context.ts";
import { ownerPath } from "../../home/layout.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { readBytes } from "../../system/files.ts";
import { identityOf, LINEAGE_FILE, type Lineages, parseLineages } from "../lineage.ts";
import { tombstoneName } from "../tombstones.ts";
import { recordPath } from "./files.ts";
import { type Address, isPersonal, type MemoryRecord, recordId } from "./record.ts";

type Ownership = Address & Pick<MemoryRecord, "shared" | "visitor" | "author">;

/** Makes a test of whether a record has been synced with other people. Lineages are read once. */
export function sharedBeforeTest(env: Environment): (address: Address) => boolean {
  const lineages = new Map<string, Lineages>();
  return (address) => {
    const { owner } = address;
    if (!lineages.has(owner)) {
      lineages.set(owner, parseLineages(readBytes(ownerPath(env, owner, LINEAGE_FILE))));
    }
    const shared = lineages.get(owner)?.get(tombstoneName(recordId(address)))?.shared;
    const bytes = shared && attempt(() => readBytes(recordPath(env, address)));
    return !!bytes && identityOf(bytes) === shared;
  };
}

const isSameName = (a?: string, b?: string): boolean => a?.toLowerCase() === b?.toLowerCase();

/** Makes a test of whether the caller may see a record: it is shared, or it is the caller's own. */
export function visibilityTest({ env, visitor }: Context): (record: Ownership) => boolean {
  const wasShared = sharedBeforeTest(env);
  return (record) => {
    if (!isPersonal(record) || isSameName(record.visitor, visitor?.person)) return true;
    if (record.visitor || record.shared === false) return false;
    // Up to 0.2.0 a server gave every preference and scratch note to everybody.
    const authors = [visitor?.person, ...visitor?.earlierTeam ?? []];
    return authors.some((name) => name && isSameName(name, record.author)) || wasShared(record);
  };
}

/** The record, marked as the caller's own if it is personal and the caller is a server's visitor. */
export function claimed({ visitor }: Context, record: MemoryRecord): MemoryRecord {
  return isPersonal(record) && visitor?.person ? { ...record, visitor: visitor.person } : record;
}
