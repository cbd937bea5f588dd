/**
 * Maintains the inverted index of one folder of records. The index is a plain file, so that the
 * prompt hook needs neither SQLite nor a lock. A record's row is its position in the index, and a
 * token's postings are the rows of the records that have the token.
 */
import { openSortedCache, type SortedCache, writeSortedCache } from "../../home/cache/sorted.ts";
import { watchForErasure } from "../../home/cache/erasure.ts";
import type { Context } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { isPast } from "../../system/deadline.ts";
import { UNSETTLED } from "../../system/files.ts";
import { readRecord } from "../../vault/records/files.ts";
import {
  groupStamp,
  listGroup,
  type ListRequest,
  type RecordGroup,
} from "../../vault/records/listing.ts";
import {
  isRetiredStatus,
  type Kind,
  type MemoryRecord,
  type RecordSummary,
} from "../../vault/records/record.ts";
import { supersededOnBranches } from "../../vault/records/superseded.ts";
import { mayBeForeign } from "../languages/english.ts";
import { termsOf } from "../terms.ts";
import { FOREIGN_MARKER, TERSE_MARKER } from "./foreign_text.ts";

/**
 * The terms of a record's title, tags and paths are indexed a second time with this suffix, which
 * no word can contain. A suffix keeps both tokens in the same block of the file.
 */
export const HEADING_SUFFIX = "§";
/** An update indexes this many records even after its deadline, so that updates eventually finish. */
const MIN_RECORDS_PER_UPDATE = 20;

interface IndexSummary {
  /** The group's stamp, or `UNSETTLED` if time ran out before every record was indexed. */
  stamp: string;
  /** The group's version. */
  version: string;
  /** Each record's slug and time of its last update, by row. */
  slugs: string[];
  updated: number[];
}

/** The keys are tokens, with postings as comma-separated numbers, and each row's `stampKey`. */
export type FolderIndex = SortedCache<IndexSummary>;

/** Returns the key whose value is the stamp that a row's file had when the row was indexed. */
export const stampKey = (row: number): string => `§${row}`;

export const parsePostings = (postings = ""): number[] => JSON.parse(`[${postings}]`);

export function headingOf({ title, tags, paths }: MemoryRecord): string {
  return [title, ...tags, ...paths].join("\n");
}

/** Returns the tokens by which a record is indexed. */
async function tokensOf(record: MemoryRecord): Promise<Set<string>> {
  const heading = headingOf(record);
  const text = `${heading}\n${record.body}`;
  const foreign = mayBeForeign(text)
    ? (await import("../languages/index_tokens.ts")).foreignTokens(text, heading)
    : undefined;
  const headingTerms = termsOf(heading);
  return new Set([
    headingTerms,
    [...headingTerms, ...foreign?.headingTokens ?? []].map((term) => term + HEADING_SUFFIX),
    termsOf(record.body),
    foreign?.tokens.length
      ? [...foreign.tokens, foreign.hasLanguage ? FOREIGN_MARKER : TERSE_MARKER]
      : [],
  ].flat());
}

/** Renumbers all postings in place. A row without a new number is left out. */
function renumber(table: Map<string, string>, newRows: (number | undefined)[]): void {
  for (const [token, postings] of table) {
    const rows = parsePostings(postings).map((row) => newRows[row]).filter((row) =>
      row !== undefined
    );
    if (rows.length > 0) table.set(token, rows.join());
    else table.delete(token);
  }
}

/** Writes a folder's index. `table` has the old index, so only new and changed records are read. */
async function updateIndex(
  { env, deadline }: Context,
  { owner, kind, records, stamp, version }: RecordGroup,
  oldSlugs: string[],
  table: Map<string, string>,
): Promise<FolderIndex> {
  const toIndex = new Map(
    [...records.filter(({ status }) => !isRetiredStatus(status)), ...supersededOnBranches(records)]
      .map((summary) => [summary.slug, summary]),
  );
  const indexed: RecordSummary[] = [];
  const newRows = oldSlugs.map((slug, row) => {
    const summary = toIndex.get(slug);
    const oldStamp = table.get(stampKey(row));
    table.delete(stampKey(row));
    if (!summary || summary.stamp !== oldStamp || oldStamp === UNSETTLED) return undefined;
    toIndex.delete(slug);
    return indexed.push(summary) - 1;
  });
  if (indexed.length < newRows.length) renumber(table, newRows);
  let readCount = 0;
  for (const summary of toIndex.values()) {
    if (readCount >= MIN_RECORDS_PER_UPDATE && isPast(deadline)) break;
    readCount++;
    const record = await readRecord(env, summary).catch(() => undefined);
    if (!record) continue;
    const row = String(indexed.push(summary) - 1);
    for (const token of await tokensOf(record)) {
      const postings = table.get(token);
      table.set(token, postings ? `${postings},${row}` : row);
    }
  }
  indexed.forEach(({ stamp }, row) => table.set(stampKey(row), stamp));
  return writeSortedCache(statePath(env, "recordIndex", owner, kind), {
    stamp: readCount < toIndex.size ? UNSETTLED : stamp,
    version,
    slugs: indexed.map(({ slug }) => slug),
    updated: indexed.map(({ updated }) => updated),
  }, table);
}

/**
 * Returns a folder's index, after updating it as far as the deadline allows. Returns undefined if
 * the folder does not exist, or if there was no time to start an index. The caller must close the index.
 */
export async function loadFolderIndex(
  context: Context,
  owner: string,
  kind: Kind,
  request: Pick<ListRequest, "quick">,
): Promise<FolderIndex | undefined> {
  const stamp = groupStamp(context.env, owner, kind);
  if (!stamp) return undefined;
  const path = statePath(context.env, "recordIndex", owner, kind);
  const old = openSortedCache<IndexSummary>(path);
  const hasSameStamp = old?.summary.stamp === stamp;
  if ((request.quick && hasSameStamp) || isPast(context.deadline)) return old;
  const watch = watchForErasure(context.env);
  let group: RecordGroup;
  let table: Map<string, string>;
  try {
    group = await listGroup(context, owner, kind, request);
    if (hasSameStamp && group.stamp === stamp && group.version === old.summary.version) return old;
    table = new Map(old?.withPrefix(""));
  } catch (error) {
    old?.close();
    throw error;
  }
  // Windows may refuse to replace a file that is open.
  old?.close();
  const index = await updateIndex(context, group, old?.summary.slugs ?? [], table);
  watch.discardIfErased(path);
  return index;
}
