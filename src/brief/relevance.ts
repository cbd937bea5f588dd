/** Scores how strongly a record is about a prompt. */
import { headingOf } from "../search/index/folder_index.ts";
import type { RecordTerms } from "../search/index/record_index.ts";
import type { AdaptedQuery } from "../search/index/word_forms.ts";
import { termExtractorFor } from "../search/terms.ts";
import type { MemoryRecord } from "../vault/records/record.ts";

/** The weight of each of a prompt's terms. */
export type TermWeights = Map<string, number>;

/** This many shared words of another language are unlikely to be all filler. */
const MANY_FOREIGN_TERMS = 5;

/**
 * Whether a record may share nothing but filler with a prompt in another language. No list has all
 * of a language's filler, so a few shared words in the body prove little, unless they are most of
 * the prompt. A word of the heading, an identifier or an English word is better evidence.
 */
function mayShareOnlyFiller(
  { terms, foreignTerms }: AdaptedQuery,
  heading: Set<string>,
  body: Set<string>,
): boolean {
  if (!foreignTerms?.size) return false;
  const shared = terms.filter((term) => heading.has(term) || body.has(term));
  // Character pairs overlap, so a pair counts as half a word.
  const wordCount = shared.reduce((count, term) => count + (term.length > 2 ? 1 : 0.5), 0);
  return wordCount < MANY_FOREIGN_TERMS && shared.length <= terms.length / 2 &&
    shared.every((term) => foreignTerms.has(term) && !heading.has(term));
}

/**
 * Scores a record by the terms that it has. Without `bodyLength`, which counts the body's terms, the
 * result is the highest score that a record with these terms can get.
 */
export function scoreOfTerms(
  { heading, body }: RecordTerms,
  weights: TermWeights,
  bodyLength = 0,
): number {
  // A long body is likely to contain any given word by chance, so a match in it counts for less.
  const bodyMatchWeight = 0.6 * Math.min(1, Math.sqrt(80 / Math.max(1, bodyLength)));
  let matchedWeight = 0;
  let totalWeight = 0;
  for (const [term, weight] of weights) {
    matchedWeight += weight * (heading.has(term) ? 1 : body.has(term) ? bodyMatchWeight : 0);
    totalWeight += weight;
  }
  // Scale by length: a short prompt has few terms that could match, and a long prompt has many.
  const lengthFactor = Math.min(1.6, Math.max(0.5, Math.sqrt(3.5 / totalWeight)));
  // A single shared term is probably chance and gets no boost, unless it is nearly the whole
  // prompt.
  return matchedWeight *
    (matchedWeight > 1 || totalWeight <= 1.25 ? lengthFactor : Math.min(1, lengthFactor));
}

export function relevanceScore(
  record: MemoryRecord,
  weights: TermWeights,
  query: AdaptedQuery,
): number {
  const termsOf = termExtractorFor([...weights.keys()], query.forms);
  const heading = new Set(termsOf(headingOf(record)));
  const words = termsOf(record.body);
  const body = new Set(words);
  return mayShareOnlyFiller(query, heading, body)
    ? 0
    : scoreOfTerms({ heading, body }, weights, words.length);
}
