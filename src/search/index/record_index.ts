/** Maintains and queries the full-text index of records. */
import { type Context, withTimeLimit } from "../../home/context.ts";
import { isPast } from "../../system/deadline.ts";
import { UNSETTLED } from "../../system/files.ts";
import type { Database } from "../../system/sqlite.ts";
import { readRecord } from "../../vault/records/files.ts";
import {
  changedGroups,
  groupName,
  hasVisibleRecords,
  type RecordGroup,
  visibleOwners,
} from "../../vault/records/listing.ts";
import {
  isRetiredStatus,
  type Kind,
  KINDS,
  type MemoryRecord,
  type RecordAddress,
} from "../../vault/records/record.ts";
import { supersededOnBranches } from "../../vault/records/superseded.ts";
import { mayBeForeign } from "../languages/english.ts";
import { ftsQueryForAll, termsOf } from "../terms.ts";
import { idf, selectIds, withIndex } from "./database.ts";
import { adaptQuery, FOREIGN_MARKER, TERSE_MARKER } from "./foreign_text.ts";
import type { AdaptedQuery, TextQuery } from "./word_forms.ts";

/**
 * The terms of a record's title, tags and paths are indexed a second time with this prefix, which
 * no word can contain.
 */
const HEADING_PREFIX = "§";
const MAX_POSTINGS_PER_TERM = 1500;

export function headingOf({ title, tags, paths }: MemoryRecord): string {
  return [title, ...tags, ...paths].join("\n");
}

/** Returns the tokens by which a record is indexed. */
async function tokensOf(record: MemoryRecord): Promise<string[]> {
  const heading = headingOf(record);
  const text = `${heading}\n${record.body}`;
  const foreign = mayBeForeign(text)
    ? (await import("../languages/index_tokens.ts")).foreignTokens(text, heading)
    : undefined;
  const headingTerms = termsOf(heading);
  return [
    headingTerms,
    [...headingTerms, ...foreign?.headingTokens ?? []].map((term) => HEADING_PREFIX + term),
    termsOf(record.body),
    foreign?.tokens.length
      ? [...foreign.tokens, foreign.hasLanguage ? FOREIGN_MARKER : TERSE_MARKER]
      : [],
  ].flat();
}

/** Updates the index for one folder of records. Returns false if the deadline passed first. */
async function indexGroup(
  context: Context,
  database: Database,
  { name, records }: RecordGroup,
): Promise<boolean> {
  const rows = database.prepare("SELECT n, slug, stamp FROM records WHERE folder = ?")
    .all(name) as { n: number; slug: string; stamp: string }[];
  const toIndex = new Map(
    [...records.filter(({ status }) => !isRetiredStatus(status)), ...supersededOnBranches(records)]
      .map((
        summary,
      ) => [summary.slug, summary]),
  );
  for (const { n: rowId, slug, stamp } of rows) {
    if (toIndex.get(slug)?.stamp === stamp && stamp !== UNSETTLED) toIndex.delete(slug);
    else {database.exec(
        `DELETE FROM records WHERE n = ${rowId}; DELETE FROM words WHERE rowid = ${rowId}`,
      );}
  }
  const addRecord = database.prepare("INSERT INTO records VALUES (NULL, ?, ?, ?, ?)");
  const addWords = database.prepare(
    "INSERT INTO words (rowid, terms) VALUES (last_insert_rowid(), ?)",
  );
  for (const summary of toIndex.values()) {
    if (isPast(context.deadline)) return false;
    const record = await readRecord(context.env, summary).catch(() => undefined);
    if (!record) continue;
    const tokens = await tokensOf(record);
    addRecord.run(name, summary.slug, summary.stamp, summary.updated);
    addWords.run(tokens.join(" "));
  }
  return true;
}

async function updateIndex(
  context: Context,
  database: Database,
  project: string,
  query: RecordQuery,
): Promise<void> {
  const rows = database.prepare("SELECT * FROM folders").all() as RecordGroup[];
  const indexedVersions = new Map(rows.map(({ name, version }) => [name, version]));
  for await (const group of changedGroups(context, project, indexedVersions, query)) {
    database.exec("BEGIN");
    const isComplete = await indexGroup(context, database, group);
    database.prepare("REPLACE INTO folders VALUES (?, ?)")
      .run(group.name, isComplete ? group.version : "unfinished");
    database.exec("COMMIT");
  }
}

export interface RecordQuery extends TextQuery {
  kinds?: readonly Kind[];
  since?: number;
  limit: number;
  /** Skips checking each file, for hooks. A manual edit to a record may then be missed. */
  quick?: boolean;
  /**
   * The time limit for getting the index lock, and again for updating the index. Loading SQLite is
   * not counted.
   */
  timeoutMs?: number;
}

export interface RecordCandidates {
  /** The query, fitted to the languages of the records. */
  query: AdaptedQuery;
  /** Best first. */
  addresses: RecordAddress[];
  /** How many records contain each term. */
  documentFrequency: Map<string, number>;
  /** The number of indexed records. */
  total: number;
}

/**
 * Returns the rows with the best scores. Ties go to the newest record, regardless of indexing
 * order.
 */
function bestRows(database: Database, scores: Map<number, number>, limit: number): number[] {
  const scoreOf = (rowId: number): number => scores.get(rowId) ?? 0;
  const cutoff = [...scores.values()].sort((a, b) => b - a)[limit - 1] ?? 0;
  const contenders = [...scores.keys()].filter((rowId) => scoreOf(rowId) >= cutoff);
  return selectIds(
    database,
    `SELECT n AS id FROM records WHERE n IN (${contenders.join()}) ORDER BY updated DESC, folder, slug`,
  ).sort((a, b) => scoreOf(b) - scoreOf(a)).slice(0, limit);
}

function lookUp(
  database: Database,
  owners: string[],
  query: RecordQuery & AdaptedQuery,
): RecordCandidates {
  const [total = 0] = selectIds(database, "SELECT count(*) AS id FROM records");
  // The index always includes the global records, so filter by folder if the caller may not see
  // them.
  const kinds = query.kinds ?? (owners.length > 1 ? undefined : KINDS);
  const folders = kinds?.flatMap((kind) => owners.map((owner) => groupName(owner, kind)));
  const filter = folders || query.since
    ? `AND +rowid IN (SELECT n FROM records WHERE updated >= ${query.since ?? 0}
        ${folders ? `AND folder IN ('${folders.join("', '")}')` : ""})`
    : "";
  const postings = (terms: string[], prefix = ""): number[] =>
    selectIds(
      database,
      `SELECT rowid AS id FROM words(?) WHERE 1 ${filter} LIMIT ${MAX_POSTINGS_PER_TERM}`,
      ftsQueryForAll(terms, query.forms, prefix),
    );
  const scores = new Map<number, number>();
  const addScore = (ids: number[], weight: number): void => {
    for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + weight);
  };
  const documentFrequency = new Map<string, number>();
  const commonTerms: string[] = [];
  for (const term of query.terms) {
    const ids = postings([term]);
    // If the limit was reached, extrapolate: rows come in id order, so the last id shows what share
    // of the records was scanned.
    const frequency = ids.length < MAX_POSTINGS_PER_TERM
      ? ids.length
      : Math.max(ids.length, ids.length * total / (ids.at(-1) ?? 1));
    documentFrequency.set(term, frequency);
    if (ids.length < MAX_POSTINGS_PER_TERM) addScore(ids, idf(frequency, total));
    else commonTerms.push(term);
    if (ids.length > 0) addScore(postings([term], HEADING_PREFIX), idf(frequency, total));
  }
  if (commonTerms.length > 0) addScore(postings(commonTerms), commonTerms.length);
  const find = database.prepare("SELECT folder, slug FROM records WHERE n = ?");
  const addresses = bestRows(database, scores, query.limit).map((rowId) => {
    const { folder, slug } = find.get(rowId) as { folder: string; slug: string };
    const [owner, kind] = folder.split("/") as [string, Kind];
    return { owner, kind, slug };
  });
  const { terms, forms, foreignTerms } = query;
  return { query: { terms, forms, foreignTerms }, addresses, documentFrequency, total };
}

/**
 * Updates the index, and returns the project's and the global records that are most likely to
 * match.
 */
export function findRecords(
  context: Context,
  project: string,
  query: RecordQuery,
): Promise<RecordCandidates> {
  if (!hasVisibleRecords(context.env, project)) {
    return Promise.resolve({
      query: { terms: query.terms },
      addresses: [],
      documentFrequency: new Map(),
      total: 0,
    });
  }
  const limitedContext = (): Context =>
    query.timeoutMs ? withTimeLimit(context, query.timeoutMs) : context;
  return withIndex(limitedContext(), project, "records", async (database) => {
    await updateIndex(limitedContext(), database, project, query);
    return lookUp(database, visibleOwners(context, project), {
      ...query,
      ...await adaptQuery(database, query),
    });
  });
}
