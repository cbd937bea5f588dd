/**
 * The first stage of session search: uses only the index to pick the messages that are worth
 * reading. A term's postings are the row ids of the messages that contain the term.
 */
import type { Database } from "../../system/sqlite.ts";
import type { Role } from "../../vault/sessions/session.ts";
import { emphasis, matchAll } from "../terms.ts";
import { idf, numbers } from "./database.ts";
import { roleTerm, SPAN } from "./session_index.ts";

/** The weight of a term that is 0, 1 or 2 messages away from the message being scored. */
export const NEARNESS = [1, 0.7, 0.35];
export const MOST_TERMS = 32;
const POSTINGS = 20_000;
/** How many postings are kept for a common term, and for each combination of terms. */
const SAMPLE = 200;
/**
 * A long session contains almost every word somewhere, so coverage is measured in blocks of this
 * many messages.
 */
const STRETCH = 128;
/**
 * A session's candidates beyond this number rank below the top candidates of every other session.
 */
const A_SESSION = 3;

export interface SourceFilter {
  host?: string;
  topic?: string;
  since?: number;
  role?: Role;
}

/** A message that is worth reading, together with its neighbours. */
export interface Candidate {
  /** The session's row in the `sources` table. */
  n: number;
  /** The message's position among the session's searchable messages, from 0. */
  ordinal: number;
  /** How well the message's block of the session covers the query, from 0 to 1. */
  session: number;
}

export interface Choice {
  most: number;
  /**
   * Returns the amount that a session adds to the score of each of its candidates. Must not be
   * negative.
   */
  bonus(n: number, coverage: number): number;
  /**
   * The rows of the sessions' tasks and titles, and the factor by which their scores are
   * multiplied.
   */
  headings: { rows: Set<number>; factor: number };
}

export interface Postings {
  /** The weight of each term, in the query's order. */
  weights: number[];
  candidates: Candidate[];
}

function postingsFinder(
  database: Database,
  { host, topic, since, role }: SourceFilter,
): (terms: string[], limit: number) => number[] {
  const tests = Object.entries({ "host =": host, "topic =": topic, "last >=": since })
    .filter((test): test is [string, string | number] => test[1] !== undefined);
  const filter = tests.length === 0 ? "" : `WHERE rowid / ${SPAN} IN
    (SELECT n FROM sources WHERE ${tests.map(([test]) => `${test} ?`).join(" AND ")})`;
  return (terms, limit) =>
    numbers(
      database,
      `SELECT rowid AS id FROM words(?) ${filter} ORDER BY rowid DESC LIMIT ${limit}`,
      matchAll(role ? [...terms, roleTerm(role)] : terms),
      ...tests.map(([, value]) => value),
    );
}

/**
 * Candidates as parallel arrays. With thousands of objects, garbage collection would cost more than
 * the scoring.
 */
interface Columns {
  rows: Float64Array;
  /** The summed weights of the query terms in and near each message. */
  near: Float64Array;
  session: Float64Array;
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
function sweep(hits: Float64Array, weights: number[], sessionWeights: number[]): Columns {
  const { length } = hits;
  const column = (): Float64Array => new Float64Array(length);
  const candidates = { rows: column(), near: column(), session: column(), length: 0 };
  const whole = sessionWeights.reduce((sum, weight) => sum + weight, 0);
  const best = new Float64Array(weights.length);
  const counts = new Float64Array(weights.length);
  const reach = (NEARNESS.length - 1) * MOST_TERMS;
  let covered = 0;
  for (let index = 0, from = 0, opened = 0; index < length; index++) {
    const term = hits[index]! % MOST_TERMS;
    const start = hits[index]! - term;
    const next = hits[index + 1] ?? Infinity;
    const count = counts[term]!++;
    // Each further occurrence of a term in the block adds less: k occurrences total k / (k + 1.5).
    covered += sessionWeights[term]! * ((count + 1) / (count + 2.5) - count / (count + 1.5));
    // Score a message only at its last hit.
    if (next < start + MOST_TERMS) continue;
    while (hits[from]! < start - reach) from++;
    let near = weights[term]!;
    if (from < index || next < start + reach + MOST_TERMS) {
      near = 0;
      best.fill(0);
      for (let at = from; at < length && hits[at]! < start + reach + MOST_TERMS; at++) {
        const other = hits[at]! % MOST_TERMS;
        const gain = NEARNESS[Math.abs(hits[at]! - other - start) / MOST_TERMS]! - best[other]!;
        if (gain <= 0) continue;
        best[other]! += gain;
        near += gain * weights[other]!;
      }
    }
    candidates.rows[candidates.length] = start / MOST_TERMS;
    candidates.near[candidates.length++] = near;
    if (Math.floor(start / MOST_TERMS / STRETCH) === Math.floor(next / MOST_TERMS / STRETCH)) {
      continue;
    }
    candidates.session.fill(covered / whole, opened, opened = candidates.length);
    counts.fill(covered = 0);
  }
  return candidates;
}

/**
 * Maps positive scores to negative scores in the same order. Applying the function twice restores
 * the score.
 */
const flipped = (score: number): number => -1 / score;

/** Makes all but the best few of one session's scores negative. Ties go to the newest message. */
function holdBack(scores: Float64Array): void {
  for (let at = 0; at < scores.length; at++) scores[at] = flipped(scores[at]!);
  for (let turn = 0; turn < A_SESSION; turn++) {
    let best = -1;
    for (let at = 0; at < scores.length; at++) {
      if (scores[at]! < 0 && (best < 0 || scores[at]! >= scores[best]!)) best = at;
    }
    scores[best] = flipped(scores[best]!);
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
      numbers(database, "SELECT n AS id FROM sources ORDER BY last, name").map((n, at) => [n, at]),
    );
    return ranks.get(Math.floor(row / SPAN)) ?? 0;
  };
}

/**
 * Picks the best candidates, preferring a few from each of many sessions. Sorts by score, and then
 * newest first.
 */
function choose(
  { rows, near, session, length }: Columns,
  whole: number,
  { most, bonus, headings }: Choice,
  rankOf: (row: number) => number,
): Candidate[] {
  const scores = new Float64Array(length);
  for (let at = 0, opened = 0; at < length; at++) {
    const n = Math.floor(rows[at]! / SPAN);
    scores[at] = (headings.rows.has(rows[at]!) ? headings.factor : 1) * near[at]! / whole +
      bonus(n, session[at]!);
    if (n === Math.floor(rows[at + 1]! / SPAN)) continue;
    if (at - opened >= A_SESSION) holdBack(scores.subarray(opened, at + 1));
    opened = at + 1;
  }
  const least = scores.slice().sort().at(-most) ?? -Infinity;
  const chosen: number[] = [];
  for (let at = length - 1; at >= 0; at--) if (scores[at]! >= least) chosen.push(at);
  return chosen.sort((a, b) => scores[b]! - scores[a]! || rankOf(rows[b]!) - rankOf(rows[a]!))
    .slice(0, most)
    .map((at) => ({
      n: Math.floor(rows[at]! / SPAN),
      ordinal: rows[at]! % SPAN,
      session: session[at]!,
    }));
}

interface List {
  term: string;
  rows: number[];
  /**
   * How many messages, and how many blocks, contain the term. Both are estimates for a common term.
   */
  held: number;
  spread: number;
  /** Set when the term has too many postings to read them all. */
  common: boolean;
}

/**
 * Returns the sets of terms that are worth looking up together. An answer rarely contains every
 * word of a question, so each of the three rarest terms is paired with each of the three rarest
 * common terms. The common terms are also looked up as a group.
 */
function combinations(lists: List[]): List[][] {
  const found = lists.filter(({ held }) => held > 0).sort((a, b) => a.held - b.held);
  const common = found.filter((list) => list.common);
  const pairs = found.slice(0, 3).flatMap((anchor) =>
    common.slice(0, 3).filter(({ held }) => held > anchor.held).map((other) => [anchor, other])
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
export function findCandidates(
  database: Database,
  terms: string[],
  filter: SourceFilter,
  choice: Choice,
): Postings {
  const find = postingsFinder(database, filter);
  const { stretches, messages } = database.prepare(
    `SELECT total(1 + messages / ${STRETCH}) AS stretches, total(messages) AS messages FROM sources`,
  ).get() as { stretches: number; messages: number };
  const messagesFrom = (row: number): number => {
    const sql = "SELECT coalesce(sum(messages), 0) AS id FROM sources WHERE n >= ?";
    return (numbers(database, sql, Math.floor(row / SPAN))[0] ?? 0) - row % SPAN;
  };
  const limit = Math.ceil(POSTINGS / Math.max(terms.length, 4));
  const lists = terms.map((term): List => {
    const rows = find([term], limit);
    const common = rows.length === limit;
    const scale = common ? messages / messagesFrom(rows.at(-1) ?? 0) : 1;
    let spread = 0;
    for (let at = 0, last = -1; at < rows.length; at++) {
      if (last !== (last = Math.floor(rows[at]! / STRETCH))) spread++;
    }
    const held = rows.length * scale;
    return {
      term,
      rows: common ? rows.slice(0, SAMPLE) : rows,
      held,
      spread: spread * scale,
      common,
    };
  });
  for (const group of combinations(lists)) {
    const rows = find(group.map(({ term }) => term), SAMPLE);
    for (const list of group) if (list.common) list.rows = [...new Set(list.rows.concat(rows))];
  }
  const hits = new Float64Array(lists.reduce((size, { rows }) => size + rows.length, 0));
  let filled = 0;
  lists.forEach(({ rows }, term) => {
    for (let at = 0; at < rows.length; at++) hits[filled++] = rows[at]! * MOST_TERMS + term;
  });
  const sessionWeights = lists.map(({ term, spread }) => emphasis(term) * idf(spread, stretches));
  const weights = lists.map(({ term, held, spread }) =>
    emphasis(term) * (idf(held, messages) + 0.5 * idf(spread, stretches))
  );
  const whole = weights.reduce((sum, weight) => sum + weight, 0);
  return {
    weights,
    candidates: choose(
      sweep(hits.sort(), weights, sessionWeights),
      whole,
      choice,
      sessionRanker(database),
    ),
  };
}
