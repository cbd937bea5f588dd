/**
 * Applies the changes in a host's own memory to the vault. A new fact becomes a mirror, an edited
 * fact updates its mirror, and a deleted fact archives its mirror. A mirror that anyone else has
 * changed, archived or purged is never written again.
 */
import type { Context } from "../home/context.ts";
import { prepareVault } from "../home/format.ts";
import { GLOBAL, ownerPath } from "../home/layout.ts";
import { authorOf } from "../projects/author.ts";
import { type Project, storeProject } from "../projects/projects.ts";
import { isPast } from "../system/deadline.ts";
import { exists } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { lineageKeyOf } from "../vault/lineage_file.ts";
import { recordWording } from "../vault/records/duplicates.ts";
import { changeKind } from "../vault/records/editing.ts";
import { recordPath } from "../vault/records/files.ts";
import { historyTexts } from "../vault/records/history.ts";
import { withVisitorAsOwner } from "../vault/records/personal.ts";
import {
  isOpen,
  isPersonal,
  KINDS,
  type MemoryRecord,
  type RecordAddress,
  recordId,
  slugsFor,
} from "../vault/records/record.ts";
import { openRecord, withRecordsLock, writeRecord } from "../vault/records/store.ts";
import { historyEntryFor, type Writer } from "../vault/records/writing.ts";
import { hashedRecordKey } from "../vault/tombstones.ts";
import { type Catalogue, type Listed, openCatalogue } from "./catalogue.ts";
import { comparedWords, repeats, sentencesOf } from "./echoes.ts";
import { heldKeyOf } from "./held.ts";
import { type FactSource, isUntouched, sourceOf, withMark } from "./mark.ts";
import type { FactChanges, IncomingFact } from "./schema.ts";

export interface FactResult {
  /**
   * "known": the mirror is up to date. "echo": another record says the same. "overruled": someone
   * has changed or archived the mirror. "erased": someone has purged or deleted the mirror.
   */
  outcome: "added" | "updated" | "known" | "echo" | "overruled" | "erased";
  /** The lineage key of the fact's mirror. */
  record?: string;
  /** For an echo: the lineage keys of the records that say the same. */
  echoed?: string[];
  /** The keys of the records that the host holds through this fact. See `held.ts`. */
  held: string[];
}

export interface ChangeResults {
  /** A result for each fact, in order. The list is shorter if time ran out. */
  facts: FactResult[];
  /** For each deleted fact, whether a mirror was archived. The list may be shorter too. */
  deleted: boolean[];
}

/** The state of one call. */
interface Mirroring extends Pick<FactChanges, "host" | "store" | "dryRun"> {
  context: Context;
  owner: string;
  writer: Writer;
  catalogue: Catalogue;
}

interface Stored {
  address: RecordAddress;
  record: MemoryRecord;
}

const MIN_STATEMENT_WORDS = 3;

const textOf = ({ title, body }: Pick<MemoryRecord, "title" | "body">): string =>
  body.startsWith(title) ? body : `${title}\n${body}`;

const sourceFor = ({ host, store }: Mirroring, fact: string): FactSource => ({ host, store, fact });

function heldKeysOf(...records: MemoryRecord[]): string[] {
  return records.flatMap((record) => recordWording(record) ?? []).map(heldKeyOf);
}

async function readAll({ context }: Mirroring, listed: Listed[]): Promise<Stored[]> {
  const stored: Stored[] = [];
  for (const { owner, kind, slug } of listed) {
    const record = await openRecord(context, { owner, kind, slug });
    if (record) stored.push({ address: { owner, kind, slug }, record });
  }
  return stored;
}

/** Whether a record mirrors a fact of this user's host, and is not one that a teammate shared. */
function isOwnMirror({ host, writer }: Mirroring, record: MemoryRecord): boolean {
  return sourceOf(record)?.host === host && (isPersonal(record) || record.author === writer.author);
}

async function findMirror(run: Mirroring, fact: string): Promise<Stored | undefined> {
  const mirrors = await readAll(run, run.catalogue.mirrorsOf(sourceFor(run, fact)));
  return mirrors.find(({ record }) => isOwnMirror(run, record));
}

/** Whether at least half of the words of two texts are the same. */
function areAlike(first: string, second: string): boolean {
  const [a, b] = [new Set(comparedWords(first)), new Set(comparedWords(second))];
  const shared = [...a].filter((word) => b.has(word)).length;
  return 2 * shared >= a.size + b.size - shared;
}

/**
 * Finds the record that a fact without a mirror should take over, or yield to. That is the mirror
 * of the same fact from another store, as after a repository has moved, or a closed record with the
 * fact's title.
 */
async function findPredecessor(run: Mirroring, fact: IncomingFact): Promise<Stored | undefined> {
  return (await readAll(run, run.catalogue.withTitle(fact.title))).find(({ record }) => {
    const isFollowed = isOwnMirror(run, record) && isUntouched(record);
    if (!isOpen(record.status)) return isFollowed || !isUntouched(record);
    return isOwnMirror(run, record) && sourceOf(record)?.store !== run.store &&
      (!isFollowed || areAlike(record.body, fact.body));
  });
}

/** Whether the fact's mirror, or a record with the fact's title, was purged or deleted by hand. */
function wasErased({ context: { env }, owner }: Mirroring, fact: IncomingFact): boolean {
  const keysByTitle = KINDS.flatMap((kind) =>
    slugsFor(fact.title).map((slug) => lineageKeyOf({ owner, kind, slug }))
  );
  return fact.records.some((key) => historyTexts(env, owner, key).length > 0) ||
    [...fact.records, ...fact.echoed, ...keysByTitle].some((key) =>
      exists(ownerPath(env, owner, "tombstones", key))
    );
}

/**
 * Returns the records that the fact repeats, and those that the fact contains. The host's own
 * mirrors are left out, because a host may split or merge its facts and then delete the originals.
 */
async function compareWithRecords(
  run: Mirroring,
  fact: IncomingFact,
): Promise<{ repeated: MemoryRecord[]; contained: MemoryRecord[] }> {
  const others = (await readAll(run, run.catalogue.mostLike(textOf(fact))))
    .map(({ record }) => record)
    .filter((record) => isOpen(record.status) && record.kind !== "scratch")
    .filter((record) => !isOwnMirror(run, record));
  const statementOf = ({ title, body }: Pick<MemoryRecord, "title" | "body">) =>
    sentencesOf(body || title);
  const bodySentences = statementOf(fact);
  // A title usually sums up the body in other words. Beside a tiny body, the title is the fact.
  const isBodyTiny = bodySentences.flat().length < MIN_STATEMENT_WORDS;
  const statement = isBodyTiny ? sentencesOf(textOf(fact)) : bodySentences;
  // An echo that the host rewords must not bring back a record that has since been closed.
  const closed = (await readAll(run, run.catalogue.withKeys(fact.echoed)))
    .map(({ record }) => record)
    .filter((record) => !isOpen(record.status) && areAlike(record.body, fact.body));
  return {
    repeated: [
      ...others.filter((record) => repeats(statement, sentencesOf(textOf(record)))),
      ...closed,
    ],
    contained: others.filter((record) => repeats(statementOf(record), sentencesOf(textOf(fact)))),
  };
}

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

async function write(
  run: Mirroring,
  { address, record }: Stored,
  fact: string,
  reason: string,
): Promise<void> {
  const marked = withMark(record, sourceFor(run, fact));
  const action = isOpen(record.status) ? "updated" : "archived";
  const change = historyEntryFor(run.writer, action, reason);
  if (!run.dryRun) await writeRecord(run.context, address, marked, change);
  run.catalogue.put(address, marked);
}

async function addMirror(run: Mirroring, fact: IncomingFact): Promise<Stored> {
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
  await write(run, { address, record }, fact.id, "added to the host's own memory");
  return { address, record };
}

/** Rewrites an untouched mirror, or returns undefined if the mirror is up to date. */
async function updateMirror(
  run: Mirroring,
  { address, record: old }: Stored,
  fact: IncomingFact,
): Promise<Stored | undefined> {
  const { body, at } = fact;
  const title = freeTitle(run, { ...fact, kind: old.kind }, old.id);
  const isSameText = title === old.title && body === old.body;
  const record = { ...old, title, body, status: "active" };
  if (isSameText && withMark(record, sourceFor(run, fact.id)).mirrors === old.mirrors) return;
  // The time must advance, because sync orders a record's versions by that time.
  record.updated = Math.max(isSameText ? 0 : at, old.updated + 1);
  await write(run, { address, record }, fact.id, "changed in the host's own memory");
  return { address, record };
}

/** Saves a new or edited fact. The caller holds the records lock. */
async function saveFact(run: Mirroring, fact: IncomingFact): Promise<FactResult> {
  const mirror = await findMirror(run, fact.id) ?? await findPredecessor(run, fact);
  if (!mirror && wasErased(run, fact)) return { outcome: "erased", held: [] };
  const { repeated, contained } = await compareWithRecords(run, fact);
  if (!mirror && repeated.length > 0) {
    const echoed = repeated.map(({ id }) => hashedRecordKey(id));
    return { outcome: "echo", echoed, held: heldKeysOf(...contained) };
  }
  if (mirror && !isUntouched(mirror.record)) {
    const { address, record } = mirror;
    const held = record.body === fact.body ? heldKeysOf(record) : [];
    return { outcome: "overruled", record: lineageKeyOf(address), held };
  }
  const written = mirror ? await updateMirror(run, mirror, fact) : await addMirror(run, fact);
  const { address, record } = (written ?? mirror) as Stored;
  return {
    outcome: !mirror ? "added" : written ? "updated" : "known",
    record: lineageKeyOf(address),
    held: heldKeysOf(record, ...contained),
  };
}

/** Moves a fact's mirror if the host has changed the fact's type. Returns whether it moved. */
async function followKind(run: Mirroring, fact: IncomingFact): Promise<boolean> {
  const { context, catalogue, owner } = run;
  const [listed] = catalogue.mirrorsOf(sourceFor(run, fact.id));
  if (run.dryRun || !listed || listed.kind === fact.kind) return false;
  const mirror = await findMirror(run, fact.id);
  const isTaken = catalogue.withTitle(listed.title).some(({ kind }) => kind === fact.kind);
  if (!mirror || !isUntouched(mirror.record) || isTaken) return false;
  const address = await changeKind(context, mirror.address, fact.kind, run.writer);
  catalogue.remove(mirror.address);
  await withRecordsLock(context, owner, async () => {
    const record = await openRecord(context, address);
    if (record) await write(run, { address, record }, fact.id, "retyped in the host's own memory");
  });
  return true;
}

/** Archives a deleted fact's mirror, if the mirror has the version that was deleted. */
async function archiveMirror(
  run: Mirroring,
  { id, version }: FactChanges["deleted"][number],
): Promise<boolean> {
  const mirror = await findMirror(run, id);
  if (!mirror) return false;
  const { address, record: old } = mirror;
  if (!isUntouched(old) || !isOpen(old.status) || checksum(old.body) !== version) return false;
  const updated = Math.max(run.context.env.now(), old.updated + 1);
  const record = { ...old, status: "archived", updated };
  await write(run, { address, record }, id, "deleted from the host's own memory");
  return true;
}

/** Applies as many of the changes as the deadline allows, deletions first. */
export async function applyFactChanges(
  context: Context,
  project: Project,
  { host, store, global, dryRun, facts, deleted }: FactChanges,
): Promise<ChangeResults> {
  const owner = global ? GLOBAL : project.id;
  if (!dryRun) prepareVault(context);
  if (!dryRun && !global && facts.length > 0) await storeProject(context, project);
  const author = context.visitor ? context.visitor.author : await authorOf(context, project);
  const writer: Writer = { origin: "agent", agent: host, author };
  const catalogue = await openCatalogue(context, project.id, owner);
  const run: Mirroring = { context, host, store, dryRun, owner, writer, catalogue };
  const locked = <T>(work: () => Promise<T>): Promise<T> =>
    dryRun ? work() : withRecordsLock(context, owner, work);
  const results: ChangeResults = { facts: [], deleted: [] };
  const isOutOfTime = (): boolean =>
    results.facts.length + results.deleted.length > 0 && isPast(context.deadline);
  for (const deletion of deleted) {
    if (isOutOfTime()) return results;
    results.deleted.push(await locked(() => archiveMirror(run, deletion)));
  }
  for (const fact of facts) {
    if (isOutOfTime()) return results;
    const hasMoved = await followKind(run, fact);
    const result = await locked(() => saveFact(run, fact));
    results.facts.push(hasMoved ? { ...result, outcome: "updated" } : result);
  }
  return results;
}
