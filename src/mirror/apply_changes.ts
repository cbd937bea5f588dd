/**
 * Applies the changes in a host's own memory to the vault. A new fact becomes a mirror, an edited
 * fact updates its mirror, and a deleted fact archives its mirror. A mirror that anyone else has
 * changed, archived or purged is never written again.
 */
import type { Context } from "../home/context.ts";
import { prepareVault } from "../home/format.ts";
import { GLOBAL } from "../home/layout.ts";
import { authorOf, teammateFinder } from "../projects/author.ts";
import { type Project, storeProject } from "../projects/projects.ts";
import { isPast } from "../system/deadline.ts";
import { checksum } from "../system/hash.ts";
import { lineageKeyOf } from "../vault/lineage_file.ts";
import { recordWording } from "../vault/records/duplicates.ts";
import { changeKind } from "../vault/records/editing.ts";
import { isUntouched } from "../vault/records/mirror_mark.ts";
import { isOpen, type MemoryRecord } from "../vault/records/record.ts";
import { openRecord, withRecordsLock } from "../vault/records/store.ts";
import { openCatalogue } from "./catalogue.ts";
import { isContainedIn } from "./echoes.ts";
import { findEchoed, similarRecords } from "./find_echoed.ts";
import { findMirror, findPredecessor, isAnyPurged, wasPurged, wasRemoved } from "./find_mirror.ts";
import { heldKeyOf } from "./held.ts";
import type { Mirroring, Stored } from "./mirroring.ts";
import type { FactChanges, IncomingFact } from "./schema.ts";
import { addMirror, updateMirror, writeMirror } from "./write_mirror.ts";

export interface FactResult {
  /**
   * "known": the mirror is up to date. "echo": another record says the same. "overruled": someone
   * has changed, archived or removed the mirror. "erased": someone has purged the fact's text.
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

function heldKeysOf(...records: MemoryRecord[]): string[] {
  return records.flatMap((record) => recordWording(record) ?? []).map(heldKeyOf);
}

/** Returns the records whose whole statement is in the fact. */
function containedIn(fact: IncomingFact, candidates: Stored[]): MemoryRecord[] {
  return candidates.map(({ record }) => record).filter((record) => isContainedIn(record, fact));
}

/** Saves a fact that has no mirror, unless the fact is an echo or a person has removed it. */
async function saveNewFact(run: Mirroring, fact: IncomingFact): Promise<FactResult> {
  if (wasPurged(run, fact) || isAnyPurged(run, fact.echoed)) return { outcome: "erased", held: [] };
  if (wasRemoved(run, fact)) return { outcome: "overruled", held: [] };
  const similar = await similarRecords(run, fact);
  const held = heldKeysOf(...containedIn(fact, similar));
  const echoed = await findEchoed(run, fact, similar);
  if (echoed.length > 0) return { outcome: "echo", echoed, held };
  const { address, record } = await addMirror(run, fact);
  return {
    outcome: "added",
    record: lineageKeyOf(address),
    held: [...held, ...heldKeysOf(record)],
  };
}

/** Brings a fact's mirror up to date, unless someone else has changed that mirror. */
async function saveToMirror(
  run: Mirroring,
  mirror: Stored,
  fact: IncomingFact,
): Promise<FactResult> {
  // The host may have merged a purged fact into this fact.
  const mayWrite = isUntouched(mirror.record) && !isAnyPurged(run, fact.echoed);
  const written = mayWrite && !fact.isUnchanged ? await updateMirror(run, mirror, fact) : undefined;
  const { address, record } = written ?? mirror;
  return {
    outcome: written ? "updated" : mayWrite ? "known" : "overruled",
    record: lineageKeyOf(address),
    held: heldKeysOf(
      ...record.body === fact.body ? [record] : [],
      ...containedIn(fact, await similarRecords(run, fact)),
    ),
  };
}

async function saveFact(run: Mirroring, fact: IncomingFact): Promise<FactResult> {
  const mirror = await findMirror(run, fact) ?? await findPredecessor(run, fact);
  return mirror ? await saveToMirror(run, mirror, fact) : await saveNewFact(run, fact);
}

/** Moves a fact's mirror if the host has changed the fact's type. Returns whether it moved. */
async function followKind(run: Mirroring, fact: IncomingFact): Promise<boolean> {
  const { context, catalogue, owner } = run;
  const mirror = run.dryRun || fact.isUnchanged ? undefined : await findMirror(run, fact);
  if (!mirror || !isUntouched(mirror.record)) return false;
  // The mirror has the fact's kind already, or another record of that kind has the title.
  if (catalogue.withTitle(mirror.record.title).some(({ kind }) => kind === fact.kind)) return false;
  const address = await changeKind(context, mirror.address, fact.kind, run.writer);
  catalogue.remove(mirror.address);
  await withRecordsLock(context, owner, async () => {
    const record = await openRecord(context, address);
    const reason = "retyped in the host's own memory";
    if (record) await writeMirror(run, { address, record }, fact.id, reason);
  });
  return true;
}

/** Archives a deleted fact's mirror, if the mirror has the version that was deleted. */
async function archiveMirror(
  run: Mirroring,
  { id, records, version }: FactChanges["deleted"][number],
): Promise<boolean> {
  const mirror = await findMirror(run, { id, records });
  if (!mirror) return false;
  const { address, record: old } = mirror;
  if (!isUntouched(old) || !isOpen(old.status) || checksum(old.body) !== version) return false;
  const updated = Math.max(run.context.env.now(), old.updated + 1);
  const record = { ...old, status: "archived", updated };
  await writeMirror(run, { address, record }, id, "deleted from the host's own memory");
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
  const run: Mirroring = {
    context,
    host,
    store,
    dryRun,
    project: project.id,
    owner,
    writer: { origin: "agent", agent: host, author: await authorOf(context, project) },
    catalogue: await openCatalogue(context, project.id, owner),
    teammateNamed: teammateFinder(context, project),
  };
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
