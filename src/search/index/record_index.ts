/** Finds the records that may match a query, in the indexes of a project's and the global folders. */
import { type Context, withTimeLimit } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import type { Environment } from "../../system/environment.ts";
import { removeFile, stampOf, statOf } from "../../system/files.ts";
import { recordPath } from "../../vault/records/files.ts";
import { ownersWithRecords, visibleOwners } from "../../vault/records/listing.ts";
import { type Kind, KINDS, type RecordAddress } from "../../vault/records/record.ts";
import { idf, type WordForms } from "../terms.ts";
import {
  type FolderIndex,
  HEADING_SUFFIX,
  loadFolderIndex,
  parsePostings,
  stampKey,
} from "./folder_index.ts";
import { adaptQuery } from "./foreign_text.ts";
import type { AdaptedQuery, TextQuery, Vocabulary } from "./word_forms.ts";

export interface RecordQuery extends TextQuery {
  kinds?: readonly Kind[];
  since?: number;
  limit: number;
  /** Skips checking each file, for hooks. A manual edit to a record may then be missed. */
  quick?: boolean;
  /** The time limit for updating the indexes. */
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

/** The candidates, while the indexes are open. */
export interface OpenCandidates extends RecordCandidates {
  /**
   * Returns which of `terms` a candidate has in its heading, and anywhere, without reading the
   * record. Returns undefined if the file has changed since it was indexed.
   */
  indexedTerms(address: RecordAddress, terms: string[]): RecordTerms | undefined;
}

export type RecordTerms = Record<"heading" | "body", Set<string>>;

interface IndexedFolder {
  owner: string;
  kind: Kind;
  index: FolderIndex;
}

/** Returns the rows that have any of `tokens` and none of `excluded`. */
function rowsWith(index: FolderIndex, tokens: string[], excluded: string[] = []): number[] {
  const rowsOf = (token: string): number[] => parsePostings(index.get(token));
  if (tokens.length === 1 && excluded.length === 0) return rowsOf(tokens[0]!);
  const rows = new Set(tokens.flatMap(rowsOf));
  for (const row of excluded.flatMap(rowsOf)) rows.delete(row);
  return [...rows];
}

function vocabularyOf(folders: IndexedFolder[]): Vocabulary {
  return {
    tokensWithPrefix(prefix) {
      const counts = new Map<string, number>();
      for (const [token, postings] of folders.flatMap(({ index }) => index.withPrefix(prefix))) {
        if (token.endsWith(HEADING_SUFFIX)) continue;
        counts.set(token, (counts.get(token) ?? 0) + parsePostings(postings).length);
      }
      return [...counts].sort(([a], [b]) => a < b ? -1 : 1)
        .map(([token, textCount]) => ({ token, textCount }));
    },
    textCount: (token) =>
      folders.reduce((count, { index }) => count + rowsWith(index, [token]).length, 0),
    hasText: (tokens, excluded) =>
      folders.some(({ index }) => rowsWith(index, tokens, excluded).length > 0),
  };
}

/** Returns the rows of the records that have a term, in any of its forms. */
function termRows(index: FolderIndex, term: string, forms?: WordForms, suffix = ""): number[] {
  const tokens = [term, ...forms?.alternatives.get(term) ?? []].map((token) => token + suffix);
  return rowsWith(index, tokens, forms?.exclusions.get(term));
}

function indexedTermsOf(
  env: Environment,
  folders: IndexedFolder[],
  address: RecordAddress,
  terms: string[],
  aliases: WordForms["aliases"] = new Map(),
): RecordTerms | undefined {
  const index = folders.find(({ owner, kind }) => owner === address.owner && kind === address.kind)
    ?.index;
  const row = index?.summary.slugs.indexOf(address.slug) ?? -1;
  if (index?.get(stampKey(row)) !== stampOf(statOf(recordPath(env, address)))) return undefined;
  const found: RecordTerms = { heading: new Set(), body: new Set() };
  const has = (token: string): boolean => `,${index.get(token)},`.includes(`,${row},`);
  for (const token of [...terms, ...aliases.keys()].filter(has)) {
    const term = aliases.get(token) ?? token;
    found.body.add(term);
    if (has(token + HEADING_SUFFIX)) found.heading.add(term);
  }
  return found;
}

type ScoredFolder = IndexedFolder & { scores: Float64Array };

/**
 * Returns the records with the best scores. Ties go to the newest record, regardless of indexing
 * order.
 */
function bestRecords(folders: ScoredFolder[], limit: number): RecordAddress[] {
  // No record can be among the best overall unless it is among the best of its own folder.
  const cutoff = Math.max(
    Number.MIN_VALUE,
    ...folders.map(({ scores }) => scores.toSorted().at(-limit) ?? 0),
  );
  const contenders: { address: RecordAddress; score: number; updated: number }[] = [];
  for (const { owner, kind, index: { summary: { slugs, updated } }, scores } of folders) {
    for (let row = 0; row < scores.length; row++) {
      if (scores[row]! < cutoff) continue;
      const address = { owner, kind, slug: slugs[row]! };
      contenders.push({ address, score: scores[row]!, updated: updated[row]! });
    }
  }
  const pathOf = ({ owner, kind, slug }: RecordAddress): string => `${owner}/${kind}/${slug}`;
  return contenders.sort((a, b) =>
    b.score - a.score || b.updated - a.updated || (pathOf(a.address) < pathOf(b.address) ? -1 : 1)
  ).slice(0, limit).map(({ address }) => address);
}

/** Scores each record by the rarity of the terms that it has, counting its heading's terms twice. */
function lookUp(
  folders: IndexedFolder[],
  { kinds = KINDS, since, limit }: RecordQuery,
  query: AdaptedQuery,
): RecordCandidates {
  const total = folders.reduce((count, { index }) => count + index.summary.slugs.length, 0);
  const scored = folders.filter(({ kind }) => kinds.includes(kind))
    .map((folder) => ({ ...folder, scores: new Float64Array(folder.index.summary.slugs.length) }));
  const documentFrequency = new Map<string, number>();
  for (const term of query.terms) {
    const matches = scored.map(({ index, scores }) => {
      const recent = (rows: number[]): number[] =>
        since ? rows.filter((row) => index.summary.updated[row]! >= since) : rows;
      const rows = recent(termRows(index, term, query.forms));
      const headingRows = rows.length > 0
        ? recent(termRows(index, term, query.forms, HEADING_SUFFIX))
        : [];
      return { scores, rows, headingRows };
    });
    const frequency = matches.reduce((count, { rows }) => count + rows.length, 0);
    documentFrequency.set(term, frequency);
    const weight = idf(frequency, total);
    for (const { scores, rows, headingRows } of matches) {
      const hits = rows.concat(headingRows);
      for (let position = 0; position < hits.length; position++) scores[hits[position]!]! += weight;
    }
  }
  return { query, addresses: bestRecords(scored, limit), documentFrequency, total };
}

export function dropRecordIndexes(env: Environment, owner: string): void {
  for (const kind of KINDS) removeFile(statePath(env, "recordIndex", owner, kind));
}

/**
 * Updates the indexes, and runs `work` on the project's and the global records that are most likely
 * to match. If an index turns out to be damaged, the indexes are rebuilt and `work` runs again.
 */
export async function withCandidates<T>(
  context: Context,
  project: string,
  query: RecordQuery,
  work: (candidates: OpenCandidates) => T | Promise<T>,
): Promise<T> {
  const { env } = context;
  const owners = ownersWithRecords(env, visibleOwners(context, project));
  const updateContext = query.timeoutMs ? withTimeLimit(context, query.timeoutMs) : context;
  const run = async (): Promise<T> => {
    const folders: IndexedFolder[] = [];
    try {
      for (const owner of owners) {
        for (const kind of KINDS) {
          const index = await loadFolderIndex(updateContext, owner, kind, query);
          if (index) folders.push({ owner, kind, index });
        }
      }
      const adapted: AdaptedQuery = folders.length > 0
        ? await adaptQuery(vocabularyOf(folders), query)
        : { terms: query.terms };
      return await work({
        ...lookUp(folders, query, adapted),
        indexedTerms: (address, terms) =>
          indexedTermsOf(env, folders, address, terms, adapted.forms?.aliases),
      });
    } finally {
      for (const { index } of folders) index.close();
    }
  };
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    for (const owner of owners) dropRecordIndexes(env, owner);
    return await run();
  }
}

/** Updates the indexes, and returns the records that are most likely to match. */
export function findRecords(
  context: Context,
  project: string,
  query: RecordQuery,
): Promise<RecordCandidates> {
  return withCandidates(context, project, query, (candidates) => candidates);
}
