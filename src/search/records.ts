/** Scores records against a search query. */
import type { Context } from "../home/context.ts";
import { readRecords } from "../vault/records/files.ts";
import { visibilityTest } from "../vault/records/personal.ts";
import type { MemoryRecord } from "../vault/records/record.ts";
import { headingOf } from "./index/folder_index.ts";
import { findRecords, type RecordQuery } from "./index/record_index.ts";
import {
  adjacentPairShare,
  containsPhrase,
  parseQuery,
  type Query,
  saturated,
  sum,
} from "./query.ts";
import { idf, termExtractorFor, termWeight } from "./terms.ts";

/**
 * Returns the matching records with their scores, which are on the same scale as message scores.
 */
export async function scoreRecords(
  context: Context,
  project: string,
  typedQuery: Query,
  filter: Pick<RecordQuery, "kinds" | "since" | "limit">,
): Promise<{ record: MemoryRecord; score: number; query: Query }[]> {
  const candidates = await findRecords(context, project, { ...filter, ...typedQuery });
  const query = { ...typedQuery, ...candidates.query };
  const { terms } = query;
  const termsOf = termExtractorFor(terms, query.forms);
  const weights = terms.map((term) =>
    termWeight(term) * idf(candidates.documentFrequency.get(term) ?? 0, candidates.total + 10)
  );
  const isVisible = visibilityTest(context);
  const records: MemoryRecord[] = [];
  for (const address of candidates.addresses) {
    const [record] = await readRecords(context.env, [address]);
    if (record && isVisible({ ...address, ...record })) records.push(record);
  }
  return records.map((record) => {
    const heading = termsOf(headingOf(record));
    const body = termsOf(record.body);
    const lengthPenalty = 0.5 + Math.sqrt(body.length / 200);
    const termScores = terms.map((term, index) => {
      const occurrences = body.filter((other) => other === term).length +
        (heading.includes(term) ? 4 : 0);
      return (weights[index] ?? 0) * saturated(occurrences / lengthPenalty);
    });
    const score = sum(termScores) / sum(weights) +
      adjacentPairShare(query, weights, [...heading, ...body]) +
      (containsPhrase(query, `${record.title}\n${record.body}`) ? 0.5 : 0);
    return { record, score, query };
  }).filter(({ score }) => score > 0);
}

/** Returns each matching record's score by id, scaled so that the best match is 1. */
export async function relevanceOf(
  context: Context,
  project: string,
  text: string,
): Promise<Map<string, number>> {
  const scored = await scoreRecords(context, project, parseQuery(text, context.env.now()), {
    limit: 40,
  });
  const best = Math.max(...scored.map(({ score }) => score));
  return new Map(scored.map(({ record, score }) => [record.id, score / best]));
}
