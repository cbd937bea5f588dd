/**
 * The first stage of session search: uses only the index to pick the messages that are worth
 * reading. A term's postings are the row ids of the messages that contain the term.
 */
import type { Database } from "../../system/sqlite.ts";
import type { Role } from "../../vault/sessions/session.ts";
import { idf, termWeight, type WordForms } from "../terms.ts";
import { selectIds } from "./database.ts";
import { roleTerm, ROWS_PER_SESSION } from "./session_index.ts";
import { ftsQueryForAll } from "./session_vocabulary.ts";
import type { AdaptedQuery } from "./word_forms.ts";

/** The weight of a term that is 0, 1 or 2 messages away from the message being scored. */
export const WEIGHT_BY_DISTANCE = [1, 0.7, 0.35];
export const MAX_QUERY_TERMS = 32;
const MAX_POSTINGS = 20_000;
/** How many postings are kept for a common term, and for each combination of terms. */
const SAMPLE_POSTINGS = 200;
/**
 * A long session contains almost every word somewhere, so coverage is measured in blocks of this
 * many messages.
 */
const BLOCK_MESSAGES = 128;
/**
 * A session's candidates beyond this number rank below the top candidates of every other session.
 */
const TOP_PER_SESSION = 3;

export interface SessionFilter {
  host?: string;
  topic?: string;
  since?: number;
  until?: number;
  role?: Role;
}

/** A message that is worth reading, together with its neighbours. */
export interface MessageCandidate {
  /** The session's row in the `sources` table. */
  sessionId: number;
  /** The message's position among the session's searchable messages, from 0. */
  ordinal: number;
  /** How well the message's block of the session covers the query, from 0 to 1. */
  blockCoverage: number;
}

export interface RankingOptions {
  maxCandidates: number;
  /**
   * Returns the amount that a session adds to the score of each of its candidates. Must not be
   * negative.
   */
  bonus(sessionId: number, coverage: number): number;
  /**
   * The rows of the sessions' tasks and titles, and the factor by which their scores are
   * multiplied.
   */
  headings: { rows: Set<number>; factor: number };
}

export interface CandidateResults {
  /** The weight of each term, in the query's order. */
  weights: number[];
  candidates: MessageCandidate[];
}

function postingsFinder(
  database: Database,
  { host, topic, since, until, role }: SessionFilter,
  forms?: WordForms,
): (terms: string[], limit: number) => number[] {
  const conditions = Object.entries({
    "host =": host,
    "topic =": topic,
    "last >=": since,
    "first <": until,
  })
    .filter((condition): condition is [string, string | number] => condition[1] !== undefined);
  const filter = conditions.length === 0 ? "" : `WHERE rowid / ${ROWS_PER_SESSION} IN
    (SELECT n FROM sources WHERE ${
    conditions.map(([condition]) => `${condition} ?`).join(" AND ")
  })`;
  return (terms, limit) =>
    selectIds(
      database,
      `SELECT rowid AS id FROM words(?) ${filter} ORDER BY rowid DESC LIMIT ${limit}`,
      ftsQueryForAll(role ? [...terms, roleTerm(role)] : terms, forms),
      ...conditions.map(([, value]) => value),
    );
}

/**
 * Candidates as parallel arrays. With thousands of objects, garbage collection would cost more than
 * the scoring.
 */
interface CandidateColumns {
  rows: Float64Array;
  /** The summed weights of the query terms in and near each message. */
  proximity: Float64Array;
  blockCoverage: Float64Array;
  length: number;
}

/**
 * Scores every message that contains a query term, in one pass.
 *
 * `hits` is sorted, and each hit is encoded as `row * MAX_QUERY_TERMS + termIndex`, so the hits of
 * one message are adjacent. Each message gets two scores. Its proximity score adds up each term's
 * weight, reduced by the distance to the term's nearest occurrence: with "retry" in the message and
 * "timeout" in the next, the score is `weight(retry) + 0.7 * weight(timeout)`. Its block coverage
 * is shared by all the messages in its block.
 */
function scoreHits(
  hits: Float64Array,
  weights: number[],
  blockWeights: number[],
): CandidateColumns {
  const { length } = hits;
  const column = (): Float64Array => new Float64Array(length);
  const candidates = { rows: column(), proximity: column(), blockCoverage: column(), length: 0 };
  const totalWeight = blockWeights.reduce((sum, weight) => sum + weight, 0);
  const nearestWeights = new Float64Array(weights.length);
  const occurrencesInBlock = new Float64Array(weights.length);
  const windowSpan = (WEIGHT_BY_DISTANCE.length - 1) * MAX_QUERY_TERMS;
  let blockScore = 0;
  for (let index = 0, windowStart = 0, groupStart = 0; index < length; index++) {
    const term = hits[index]! % MAX_QUERY_TERMS;
    const messageStart = hits[index]! - term;
    const next = hits[index + 1] ?? Infinity;
    const count = occurrencesInBlock[term]!++;
    // Each further occurrence of a term in the block adds less: k occurrences total k / (k + 1.5).
    blockScore += blockWeights[term]! * ((count + 1) / (count + 2.5) - count / (count + 1.5));
    // Score a message only at its last hit.
    if (next < messageStart + MAX_QUERY_TERMS) continue;
    while (hits[windowStart]! < messageStart - windowSpan) windowStart++;
    let proximity = weights[term]!;
    if (windowStart < index || next < messageStart + windowSpan + MAX_QUERY_TERMS) {
      proximity = 0;
      nearestWeights.fill(0);
      for (
        let position = windowStart;
        position < length && hits[position]! < messageStart + windowSpan + MAX_QUERY_TERMS;
        position++
      ) {
        const other = hits[position]! % MAX_QUERY_TERMS;
        const gain =
          WEIGHT_BY_DISTANCE[Math.abs(hits[position]! - other - messageStart) / MAX_QUERY_TERMS]! -
          nearestWeights[other]!;
        if (gain <= 0) continue;
        nearestWeights[other]! += gain;
        proximity += gain * weights[other]!;
      }
    }
    candidates.rows[candidates.length] = messageStart / MAX_QUERY_TERMS;
    candidates.proximity[candidates.length++] = proximity;
    if (
      Math.floor(messageStart / MAX_QUERY_TERMS / BLOCK_MESSAGES) ===
        Math.floor(next / MAX_QUERY_TERMS / BLOCK_MESSAGES)
    ) {
      continue;
    }
    candidates.blockCoverage.fill(
      blockScore / totalWeight,
      groupStart,
      groupStart = candidates.length,
    );
    occurrencesInBlock.fill(blockScore = 0);
  }
  return candidates;
}

/**
 * Maps positive scores to negative scores in the same order. Applying the function twice restores
 * the score.
 */
const flipSign = (score: number): number => -1 / score;

/** Makes all but the best few of one session's scores negative. Ties go to the newest message. */
function demoteExtras(scores: Float64Array): void {
  for (let position = 0; position < scores.length; position++) {
    scores[position] = flipSign(scores[position]!);
  }
  for (let turn = 0; turn < TOP_PER_SESSION; turn++) {
    let nearestWeights = -1;
    for (let position = 0; position < scores.length; position++) {
      if (
        scores[position]! < 0 &&
        (nearestWeights < 0 || scores[position]! >= scores[nearestWeights]!)
      ) {
        nearestWeights = position;
      }
    }
    scores[nearestWeights] = flipSign(scores[nearestWeights]!);
  }
}

/**
 * Returns a function that gives the age rank of a row's session, with 0 for the oldest. Row ids
 * cannot be used to break ties, because they depend on the order in which sessions were indexed.
 */
function sessionRanker(database: Database): (row: number) => number {
  let ranks: Map<number, number> | undefined;
  return (row) => {
    ranks ??= new Map(
      selectIds(database, "SELECT n AS id FROM sources ORDER BY last, name").map((
        sessionId,
        position,
      ) => [sessionId, position]),
    );
    return ranks.get(Math.floor(row / ROWS_PER_SESSION)) ?? 0;
  };
}

/**
 * Picks the best candidates, preferring a few from each of many sessions. Sorts by score, and then
 * newest first.
 */
function pickBest(
  { rows, proximity, blockCoverage, length }: CandidateColumns,
  totalWeight: number,
  { maxCandidates, bonus, headings }: RankingOptions,
  rankOf: (row: number) => number,
): MessageCandidate[] {
  const scores = new Float64Array(length);
  for (let position = 0, groupStart = 0; position < length; position++) {
    const sessionId = Math.floor(rows[position]! / ROWS_PER_SESSION);
    scores[position] =
      (headings.rows.has(rows[position]!) ? headings.factor : 1) * proximity[position]! /
        totalWeight +
      bonus(sessionId, blockCoverage[position]!);
    if (sessionId === Math.floor(rows[position + 1]! / ROWS_PER_SESSION)) continue;
    if (position - groupStart >= TOP_PER_SESSION) {
      demoteExtras(scores.subarray(groupStart, position + 1));
    }
    groupStart = position + 1;
  }
  const cutoff = scores.slice().sort().at(-maxCandidates) ?? -Infinity;
  const chosen: number[] = [];
  for (let position = length - 1; position >= 0; position--) {
    if (scores[position]! >= cutoff) chosen.push(position);
  }
  return chosen.sort((a, b) => scores[b]! - scores[a]! || rankOf(rows[b]!) - rankOf(rows[a]!))
    .slice(0, maxCandidates)
    .map((position) => ({
      sessionId: Math.floor(rows[position]! / ROWS_PER_SESSION),
      ordinal: rows[position]! % ROWS_PER_SESSION,
      blockCoverage: blockCoverage[position]!,
    }));
}

interface TermPostings {
  term: string;
  rows: number[];
  /**
   * How many messages, and how many blocks, contain the term. Both are estimates for a common term.
   */
  messageCount: number;
  blockCount: number;
  /** Set when the term has too many postings to read them all. */
  isCommon: boolean;
}

/**
 * Returns the sets of terms that are worth looking up together. An answer rarely contains every
 * word of a question, so each of the three rarest terms is paired with each of the three rarest
 * common terms. The common terms are also looked up as a group.
 */
function termCombinations(lists: TermPostings[]): TermPostings[][] {
  const byRarity = lists.filter(({ messageCount }) => messageCount > 0).sort((a, b) =>
    a.messageCount - b.messageCount
  );
  const common = byRarity.filter((list) => list.isCommon);
  const pairs = byRarity.slice(0, 3).flatMap((anchor) =>
    common.slice(0, 3).filter(({ messageCount }) => messageCount > anchor.messageCount).map((
      other,
    ) => [anchor, other])
  );
  return [
    ...pairs,
    ...common.length > 3 ? [common] : [],
    ...common.length > 1 ? [common.slice(0, 3)] : [],
  ];
}

/**
 * Finds the best candidates while reading a bounded number of postings. All postings of a rare term
 * are read. For a common term, only the newest are read, plus the messages in which it occurs with
 * other query terms.
 */
export function findMessageCandidates(
  database: Database,
  { terms, forms }: AdaptedQuery,
  filter: SessionFilter,
  options: RankingOptions,
): CandidateResults {
  const find = postingsFinder(database, filter, forms);
  const { stretches, messages } = database.prepare(
    `SELECT total(1 + messages / ${BLOCK_MESSAGES}) AS stretches, total(messages) AS messages FROM sources`,
  ).get() as { stretches: number; messages: number };
  const messagesFrom = (row: number): number => {
    const sql = "SELECT coalesce(sum(messages), 0) AS id FROM sources WHERE n >= ?";
    return (selectIds(database, sql, Math.floor(row / ROWS_PER_SESSION))[0] ?? 0) -
      row % ROWS_PER_SESSION;
  };
  const limit = Math.ceil(MAX_POSTINGS / Math.max(terms.length, 4));
  const lists = terms.map((term): TermPostings => {
    const rows = find([term], limit);
    const isCommon = rows.length === limit;
    const scale = isCommon ? messages / messagesFrom(rows.at(-1) ?? 0) : 1;
    let blockCount = 0;
    for (let position = 0, last = -1; position < rows.length; position++) {
      if (last !== (last = Math.floor(rows[position]! / BLOCK_MESSAGES))) blockCount++;
    }
    const messageCount = rows.length * scale;
    return {
      term,
      rows: isCommon ? rows.slice(0, SAMPLE_POSTINGS) : rows,
      messageCount,
      blockCount: blockCount * scale,
      isCommon,
    };
  });
  for (const group of termCombinations(lists)) {
    const rows = find(group.map(({ term }) => term), SAMPLE_POSTINGS);
    for (const list of group) if (list.isCommon) list.rows = [...new Set(list.rows.concat(rows))];
  }
  const hits = new Float64Array(lists.reduce((size, { rows }) => size + rows.length, 0));
  let filled = 0;
  lists.forEach(({ rows }, term) => {
    for (let position = 0; position < rows.length; position++) {
      hits[filled++] = rows[position]! * MAX_QUERY_TERMS + term;
    }
  });
  const blockWeights = lists.map(({ term, blockCount }) =>
    termWeight(term) * idf(blockCount, stretches)
  );
  const weights = lists.map(({ term, messageCount, blockCount }) =>
    termWeight(term) * (idf(messageCount, messages) + 0.5 * idf(blockCount, stretches))
  );
  const totalWeight = weights.reduce((sum, weight) => sum + weight, 0);
  return {
    weights,
    candidates: pickBest(
      scoreHits(hits.sort(), weights, blockWeights),
      totalWeight,
      options,
      sessionRanker(database),
    ),
  };
}
