/** Which records hold which terms. */
import { type Context, withTimeLimit } from "../../home/context.ts";
import { isPast } from "../../system/deadline.ts";
import { UNSETTLED } from "../../system/files.ts";
import type { Database } from "../../system/sqlite.ts";
import { readRecord } from "../../vault/records/files.ts";
import {
  changedGroups,
  groupName,
  ownersSeen,
  type RecordGroup,
  seesRecords,
} from "../../vault/records/listing.ts";
import {
  type Address,
  isRetired,
  type Kind,
  KINDS,
  type MemoryRecord,
} from "../../vault/records/record.ts";
import { matchAll, termsOf } from "../terms.ts";
import { idf, numbers, withIndex } from "./database.ts";

/** Marks a second copy of the terms of a record's title, tags and paths. No word can hold it. */
const HEADING = "§";
const POSTINGS_A_TERM = 1500;

export function headingOf({ title, tags, paths }: MemoryRecord): string {
  return [title, ...tags, ...paths].join("\n");
}

/** Gives whether there was time for all of it. */
async function indexGroup(
  context: Context,
  database: Database,
  { name, records }: RecordGroup,
): Promise<boolean> {
  const rows = database.prepare("SELECT n, slug, stamp FROM records WHERE folder = ?")
    .all(name) as { n: number; slug: string; stamp: string }[];
  const missing = new Map(
    records.filter(({ status }) => !isRetired(status)).map((summary) => [summary.slug, summary]),
  );
  for (const { n, slug, stamp } of rows) {
    if (missing.get(slug)?.stamp === stamp && stamp !== UNSETTLED) missing.delete(slug);
    else database.exec(`DELETE FROM records WHERE n = ${n}; DELETE FROM words WHERE rowid = ${n}`);
  }
  const addRecord = database.prepare("INSERT INTO records VALUES (NULL, ?, ?, ?, ?)");
  const addWords = database.prepare(
    "INSERT INTO words (rowid, terms) VALUES (last_insert_rowid(), ?)",
  );
  for (const summary of missing.values()) {
    if (isPast(context.deadline)) return false;
    const record = await readRecord(context.env, summary).catch(() => undefined);
    if (!record) continue;
    const heading = termsOf(headingOf(record));
    addRecord.run(name, summary.slug, summary.stamp, summary.updated);
    addWords.run(
      [heading, heading.map((term) => HEADING + term), termsOf(record.body)].flat().join(" "),
    );
  }
  return true;
}

async function refresh(
  context: Context,
  database: Database,
  project: string,
  query: RecordQuery,
): Promise<void> {
  const rows = database.prepare("SELECT * FROM folders").all() as RecordGroup[];
  const seen = new Map(rows.map(({ name, version }) => [name, version]));
  for await (const group of changedGroups(context, project, seen, query)) {
    database.exec("BEGIN");
    const whole = await indexGroup(context, database, group);
    database.prepare("REPLACE INTO folders VALUES (?, ?)")
      .run(group.name, whole ? group.version : "unfinished");
    database.exec("COMMIT");
  }
}

export interface RecordQuery {
  terms: string[];
  kinds?: readonly Kind[];
  since?: number;
  limit: number;
  /** For hooks: an edit made by hand may be missed. */
  quick?: boolean;
  /** Milliseconds to wait for the index, and as many to catch up. Loading SQLite is not counted. */
  patience?: number;
}

export interface RecordCandidates {
  /** Best first. */
  addresses: Address[];
  /** How many records hold each term. */
  documentFrequency: Map<string, number>;
  total: number;
}

/** The rows with the best scores. Of equals the newest is first, in whatever order they were indexed. */
function bestRows(database: Database, scores: Map<number, number>, limit: number): number[] {
  const scoreOf = (n: number): number => scores.get(n) ?? 0;
  const least = [...scores.values()].sort((a, b) => b - a)[limit - 1] ?? 0;
  const contenders = [...scores.keys()].filter((n) => scoreOf(n) >= least);
  return numbers(
    database,
    `SELECT n AS id FROM records WHERE n IN (${contenders.join()}) ORDER BY updated DESC, folder, slug`,
  ).sort((a, b) => scoreOf(b) - scoreOf(a)).slice(0, limit);
}

function lookUp(database: Database, owners: string[], query: RecordQuery): RecordCandidates {
  const [total = 0] = numbers(database, "SELECT count(*) AS id FROM records");
  // The index holds the global records, whoever asks.
  const kinds = query.kinds ?? (owners.length > 1 ? undefined : KINDS);
  const folders = kinds?.flatMap((kind) => owners.map((owner) => groupName(owner, kind)));
  const filter = folders || query.since
    ? `AND +rowid IN (SELECT n FROM records WHERE updated >= ${query.since ?? 0}
        ${folders ? `AND folder IN ('${folders.join("', '")}')` : ""})`
    : "";
  const postings = (terms: string[]): number[] =>
    numbers(
      database,
      `SELECT rowid AS id FROM words(?) WHERE 1 ${filter} LIMIT ${POSTINGS_A_TERM}`,
      matchAll(terms),
    );
  const scores = new Map<number, number>();
  const credit = (ids: number[], weight: number): void => {
    for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + weight);
  };
  const documentFrequency = new Map<string, number>();
  const common: string[] = [];
  for (const term of query.terms) {
    const ids = postings([term]);
    // Rows come in order, so the last one tells what share of all records was needed to fill up.
    const held = ids.length < POSTINGS_A_TERM
      ? ids.length
      : Math.max(ids.length, ids.length * total / (ids.at(-1) ?? 1));
    documentFrequency.set(term, held);
    if (ids.length < POSTINGS_A_TERM) credit(ids, idf(held, total));
    else common.push(term);
    if (ids.length > 0) credit(postings([HEADING + term]), idf(held, total));
  }
  if (common.length > 0) credit(postings(common), common.length);
  const find = database.prepare("SELECT folder, slug FROM records WHERE n = ?");
  const addresses = bestRows(database, scores, query.limit).map((n) => {
    const { folder, slug } = find.get(n) as { folder: string; slug: string };
    const [owner, kind] = folder.split("/") as [string, Kind];
    return { owner, kind, slug };
  });
  return { addresses, documentFrequency, total };
}

/** The records, of the project and global, most likely to match. The index catches up first. */
export function findRecords(
  context: Context,
  project: string,
  query: RecordQuery,
): Promise<RecordCandidates> {
  if (!seesRecords(context.env, project)) {
    return Promise.resolve({ addresses: [], documentFrequency: new Map(), total: 0 });
  }
  const limited = (): Context => query.patience ? withTimeLimit(context, query.patience) : context;
  return withIndex(limited(), project, "records", async (database) => {
    await refresh(limited(), database, project, query);
    return lookUp(database, ownersSeen(context, project), query);
  });
}
