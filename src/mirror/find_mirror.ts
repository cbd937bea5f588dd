/** Finds the record that follows a host's fact, or the sign that a person has removed it. */
import { ownerPath } from "../home/layout.ts";
import { exists } from "../system/files.ts";
import { lineageKeyOf } from "../vault/lineage_file.ts";
import { historyTexts } from "../vault/records/history.ts";
import { isUntouched, sourceOf } from "../vault/records/mirror_mark.ts";
import { isOpen, KINDS, slugsFor } from "../vault/records/record.ts";
import { areAlike } from "./echoes.ts";
import { isOwnMirror, type Mirroring, readAll, type Stored } from "./mirroring.ts";
import type { IncomingFact } from "./schema.ts";

/**
 * Returns the record that the fact became earlier. If the machine has lost that note, or a person
 * has changed the record's kind, the record is found by its mark.
 */
export async function findMirror(
  run: Mirroring,
  { id, records }: Pick<IncomingFact, "id" | "records">,
): Promise<Stored | undefined> {
  const { host, store, owner, catalogue } = run;
  const known = catalogue.withKeys(records).filter((listed) => listed.owner === owner);
  const [earlier] = await readAll(run, known);
  if (earlier) return earlier;
  for (const marked of await readAll(run, catalogue.mirrorsOf({ host, store, fact: id }))) {
    if (await isOwnMirror(run, marked.record)) return marked;
  }
  return undefined;
}

/**
 * Finds a record with the title of a new fact, which that fact should join or yield to. That is a
 * closed record, or the mirror of the same fact in another clone or on another machine.
 */
export async function findPredecessor(
  run: Mirroring,
  fact: IncomingFact,
): Promise<Stored | undefined> {
  for (const stored of await readAll(run, run.catalogue.withTitle(fact.title))) {
    const { record } = stored;
    const [isOwn, isFollowing] = [await isOwnMirror(run, record), isUntouched(record)];
    const isFromOtherStore = isOwn && sourceOf(record)?.store !== run.store;
    const isPredecessor = isOpen(record.status)
      ? isFromOtherStore && (!isFollowing || areAlike(record.body, fact.body))
      : isOwn || !isFollowing;
    if (isPredecessor) return stored;
  }
  return undefined;
}

/** Whether a record with one of these lineage keys was purged, in the project or globally. */
export function isAnyPurged({ context, project, owner }: Mirroring, keys: string[]): boolean {
  return [...new Set([project, owner])].some((folder) =>
    keys.some((key) => exists(ownerPath(context.env, folder, "tombstones", key)))
  );
}

/** Whether the fact's mirror, or a record with the fact's title, was purged. */
export function wasPurged(run: Mirroring, { title, records }: IncomingFact): boolean {
  const keysByTitle = KINDS.flatMap((kind) =>
    slugsFor(title).flatMap((slug) =>
      [run.project, run.owner].map((owner) => lineageKeyOf({ owner, kind, slug }))
    )
  );
  return isAnyPurged(run, [...records, ...keysByTitle]);
}

/** Whether this vault once had the fact's mirror, whose file a person has since removed. */
export function wasRemoved({ context, owner }: Mirroring, { records }: IncomingFact): boolean {
  return records.some((key) => historyTexts(context.env, owner, key).length > 0);
}
