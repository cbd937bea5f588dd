/**
 * Finds the records that a host's fact repeats. A host may write down what it was told hours later,
 * by when the record may have been corrected or archived. So earlier texts are compared too.
 */
import { DAY } from "../system/time.ts";
import { lineageKeyOf } from "../vault/lineage_file.ts";
import { parseVersion } from "../vault/records/editing.ts";
import { readRecords } from "../vault/records/files.ts";
import { listVersions } from "../vault/records/history.ts";
import { sourceOf } from "../vault/records/mirror_mark.ts";
import { isOpen, type MemoryRecord } from "../vault/records/record.ts";
import type { Listed } from "./catalogue.ts";
import { areAlike, echoTest, type Statement, wholeText } from "./echoes.ts";
import { isOwnMirror, type Mirroring, readAll, type Stored } from "./mirroring.ts";
import type { IncomingFact } from "./schema.ts";

/** A text that a record had before it was rewritten or closed. */
interface PastText extends Statement {
  record: MemoryRecord;
  key: string;
}

/** After this time, a fact that matches a past text is taken for a real return to that text. */
const ECHO_PERIOD_MS = 30 * DAY;
const MAX_CHANGED_RECORDS = 100;
const MAX_VERSIONS = 5;

const pastTextsByRun = new WeakMap<Mirroring, PastText[]>();

async function pastTextsOfRecord(
  { context: { env } }: Mirroring,
  listed: Listed,
): Promise<PastText[]> {
  const [record] = await readRecords(env, [listed]);
  if (!record) return [];
  const texts: Statement[] = isOpen(record.status) ? [] : [record];
  for (const version of listVersions(env, listed).slice(-MAX_VERSIONS)) {
    if (version.at < env.now() - ECHO_PERIOD_MS) continue;
    // A damaged version was never told to a model.
    texts.push(...await parseVersion(listed, version).then((old) => [old], () => []));
  }
  return texts.map(({ title, body }) => ({ title, body, record, key: lineageKeyOf(listed) }));
}

async function pastTexts(run: Mirroring): Promise<PastText[]> {
  const cached = pastTextsByRun.get(run);
  if (cached) return cached;
  const texts: PastText[] = [];
  const since = run.context.env.now() - ECHO_PERIOD_MS;
  for (const listed of run.catalogue.changedSince(since).slice(0, MAX_CHANGED_RECORDS)) {
    texts.push(...await pastTextsOfRecord(run, listed));
  }
  pastTextsByRun.set(run, texts);
  return texts;
}

/**
 * Whether a fact can be an echo of a record. The mirrors of the fact's own store do not count,
 * because a host may split or merge its facts and then delete the originals.
 */
async function canBeEchoed(run: Mirroring, record: MemoryRecord): Promise<boolean> {
  return record.kind !== "scratch" &&
    !(sourceOf(record)?.store === run.store && await isOwnMirror(run, record));
}

/** Returns the open records that share most words with a fact, and that the fact could echo. */
export async function similarRecords(run: Mirroring, fact: IncomingFact): Promise<Stored[]> {
  const similar: Stored[] = [];
  for (const stored of await readAll(run, run.catalogue.mostLike(wholeText(fact)))) {
    if (isOpen(stored.record.status) && await canBeEchoed(run, stored.record)) similar.push(stored);
  }
  return similar;
}

/** Returns the lineage keys of the records that say, or lately said, all that the fact says. */
export async function findEchoed(
  run: Mirroring,
  fact: IncomingFact,
  similar: Stored[],
): Promise<string[]> {
  const isEchoOf = echoTest(fact);
  const keys = similar.filter(({ record }) => isEchoOf(record))
    .map(({ address }) => lineageKeyOf(address));
  if (keys.length > 0) return keys;
  for (const text of await pastTexts(run)) {
    if (isEchoOf(text) && await canBeEchoed(run, text.record)) return [text.key];
  }
  // An echo that the host rewords must not bring back a record that has since been closed.
  for (const { address, record } of await readAll(run, run.catalogue.withKeys(fact.echoed))) {
    const isClosedOriginal = !isOpen(record.status) && areAlike(record.body, fact.body);
    if (isClosedOriginal && await canBeEchoed(run, record)) return [lineageKeyOf(address)];
  }
  return [];
}
