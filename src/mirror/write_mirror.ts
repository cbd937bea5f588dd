/** Writes mirrors. The caller holds the records lock. */
import { ownerPath } from "../home/layout.ts";
import { exists } from "../system/files.ts";
import { lineageKeyOf } from "../vault/lineage_file.ts";
import { recordPath } from "../vault/records/files.ts";
import { withMark } from "../vault/records/mirror_mark.ts";
import { withVisitorAsOwner } from "../vault/records/personal.ts";
import { isOpen, type RecordAddress, recordId, slugsFor } from "../vault/records/record.ts";
import { historyEntryFor, writeRecord } from "../vault/records/writing.ts";
import type { Mirroring, Stored } from "./mirroring.ts";
import type { IncomingFact } from "./schema.ts";

/** Returns the fact's title, numbered if another record of the kind has that title. */
function freeTitle({ catalogue }: Mirroring, fact: IncomingFact, ownId?: string): string {
  for (let number = 1;; number++) {
    const title = number === 1 ? fact.title : `${fact.title} (${number})`;
    const isTaken = catalogue.withTitle(title)
      .some((other) => other.kind === fact.kind && recordId(other) !== ownId);
    if (!isTaken) return title;
  }
}

/** Returns an address that no record has, or had before a purge. */
function freeAddress({ context: { env }, owner }: Mirroring, fact: IncomingFact): RecordAddress {
  const [slug = ""] = slugsFor(fact.title);
  for (let number = 1;; number++) {
    const address = { owner, kind: fact.kind, slug: number === 1 ? slug : `${slug}-${number}` };
    const tombstone = ownerPath(env, owner, "tombstones", lineageKeyOf(address));
    if (!exists(recordPath(env, address)) && !exists(tombstone)) return address;
  }
}

/** Writes a record with the mark of a fact. `reason` is shown in the history. */
export async function writeMirror(
  run: Mirroring,
  { address, record }: Stored,
  fact: string,
  reason: string,
): Promise<void> {
  const marked = withMark(record, { host: run.host, store: run.store, fact });
  const action = isOpen(record.status) ? "updated" : "archived";
  const change = historyEntryFor(run.writer, action, reason);
  if (!run.dryRun) await writeRecord(run.context, address, marked, change);
  run.catalogue.put(address, marked);
}

export async function addMirror(run: Mirroring, fact: IncomingFact): Promise<Stored> {
  const { kind, body, tags, at } = fact;
  const title = freeTitle(run, fact);
  const address = freeAddress(run, { ...fact, title });
  const record = withVisitorAsOwner(run.context, {
    id: recordId(address),
    kind,
    title,
    status: "active",
    severity: "medium",
    paths: [],
    tags,
    created: at,
    updated: at,
    ...run.writer,
    shared: false,
    body,
  });
  await writeMirror(run, { address, record }, fact.id, "added to the host's own memory");
  return { address, record };
}

/** Rewrites an untouched mirror, or returns undefined if the mirror is up to date. */
export async function updateMirror(
  run: Mirroring,
  { address, record: old }: Stored,
  fact: IncomingFact,
): Promise<Stored | undefined> {
  const { body, at } = fact;
  const title = freeTitle(run, { ...fact, kind: old.kind }, old.id);
  const isSameText = title === old.title && body === old.body;
  if (isSameText && isOpen(old.status)) return undefined;
  const record = { ...old, title, body, status: "active" };
  // The time must advance, because sync orders a record's versions by that time.
  record.updated = Math.max(isSameText ? 0 : at, old.updated + 1);
  await writeMirror(run, { address, record }, fact.id, "changed in the host's own memory");
  return { address, record };
}
