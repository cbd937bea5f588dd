/** The state of one call that applies a host's changes, and the helpers that its steps share. */
import type { Context } from "../home/context.ts";
import { sourceOf } from "../vault/records/mirror_mark.ts";
import { isPersonal, type MemoryRecord, type RecordAddress } from "../vault/records/record.ts";
import { openRecord } from "../vault/records/store.ts";
import type { Writer } from "../vault/records/writing.ts";
import type { Catalogue, Listed } from "./catalogue.ts";
import type { FactChanges } from "./schema.ts";

export interface Mirroring extends Pick<FactChanges, "host" | "store" | "dryRun"> {
  context: Context;
  /** The id of the project in which the call runs. */
  project: string;
  /** Where the mirrors are stored: in that project, or in the global scope. */
  owner: string;
  writer: Writer;
  catalogue: Catalogue;
  /** Returns an author's name, unless the author is this user. */
  teammateNamed(author: string | undefined): Promise<string | undefined>;
}

export interface Stored {
  address: RecordAddress;
  record: MemoryRecord;
}

export async function readAll({ context }: Mirroring, listed: Listed[]): Promise<Stored[]> {
  const stored: Stored[] = [];
  for (const { owner, kind, slug } of listed) {
    const record = await openRecord(context, { owner, kind, slug });
    if (record) stored.push({ address: { owner, kind, slug }, record });
  }
  return stored;
}

/** Whether a record mirrors a fact of this user's host, and is not one that a teammate shared. */
export async function isOwnMirror(run: Mirroring, record: MemoryRecord): Promise<boolean> {
  return sourceOf(record)?.host === run.host &&
    (isPersonal(record) || !await run.teammateNamed(record.author));
}
