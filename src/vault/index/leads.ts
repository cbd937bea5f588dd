/** The first stage of searching sessions: from postings to the most promising passages. */
import type { Database } from "../../system/sqlite.ts";
import { numbers, rarity } from "./database.ts";
import { SPAN } from "./session_index.ts";
import { emphasis, matchAll } from "./terms.ts";

/** What a term counts for when it is 0, 1 or 2 messages away from the one being scored. */
export const NEARNESS = [1, 0.7, 0.35];
export const MOST_TERMS = 32;
const POSTINGS = 20_000;
/** How many postings are kept of a common term, and of each combination of terms. */
const SAMPLE = 200;

export interface SourceFilter {
  host?: string;
  topic?: string;
  since?: number;
}

/** A message worth reading, with its neighbours. */
export interface Lead {
  n: number;
  ordinal: number;
  /** How well the whole session covers the query, from 0 to 1. */
  session: number;
}

export interface Choice {
  /** How many leads to give. */
  most: number;
  /** What its session adds to the share of the query that a lead holds. */
  bonus(n: number, coverage: number): number;
}

export interface Postings {
  /** The weight of each term, in the query's order. */
  weights: number[];
  leads: Lead[];
}

function postingsFinder(
  database: Database,
  { host, topic, since }: SourceFilter,
): (terms: string[], limit: number) => number[] {
  const tests = Object.entries({ "host =": host, "topic =": topic, "last >=": since })
    .filter((test): test is [string, string | number] => test[1] !== undefined);
  const filter = tests.length === 0 ? "" : `WHERE rowid / ${SPAN} IN
    (SELECT n FROM sources WHERE ${tests.map(([test]) => `${test} ?`).join(" AND ")})`;
  return (terms, limit) =>
    numbers(
      database,
      `SELECT rowid AS id FROM words(?) ${filter} ORDER BY rowid DESC LIMIT ${limit}`,
      matchAll(terms),
      ...tests.map(([, value]) => value),
    );
}

/** Leads as columns: thousands of objects would cost more to collect than to score. */
interface Columns {
  rows: Float64Array;
  near: Float64Array;
  session: Float64Array;
  length: number;
}

/** Scores each message that holds a term. `hits` is sorted, and each is `row * MOST_TERMS + term`. */
function sweep(hits: Float64Array, weights: number[], sessionWeights: number[]): Columns {
  const { length } = hits;
  const column = (): Float64Array => new Float64Array(length);
  const leads = { rows: column(), near: column(), session: column(), length: 0 };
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
    covered += sessionWeights[term]! * ((count + 1) / (count + 2.5) - count / (count + 1.5));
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
    leads.rows[leads.length] = start / MOST_TERMS;
    leads.near[leads.length++] = near;
    if (Math.floor(start / MOST_TERMS / SPAN) === Math.floor(next / MOST_TERMS / SPAN)) continue;
    leads.session.fill(covered / whole, opened, opened = leads.length);
    counts.fill(covered = 0);
  }
  return leads;
}

/** The most promising leads, best and then newest first. */
function choose(
  { rows, near, session, length }: Columns,
  whole: number,
  { most, bonus }: Choice,
): Lead[] {
  const promises = new Float64Array(length);
  for (let at = 0, last = -1, extra = 0; at < length; at++) {
    const n = Math.floor(rows[at]! / SPAN);
    if (n !== last) extra = bonus(last = n, session[at]!);
    promises[at] = near[at]! / whole + extra;
  }
  const least = promises.slice().sort().at(-most) ?? 0;
  const chosen: number[] = [];
  for (let at = length - 1; at >= 0; at--) if (promises[at]! >= least) chosen.push(at);
  return chosen.sort((a, b) => promises[b]! - promises[a]!).slice(0, most)
    .map((at) => ({
      n: Math.floor(rows[at]! / SPAN),
      ordinal: rows[at]! % SPAN,
      session: session[at]!,
    }));
}

interface List {
  term: string;
  rows: number[];
  /** How many messages, and how many sessions, hold the term. Estimates for a common one. */
  held: number;
  spread: number;
  common: boolean;
}

/**
 * The sets of terms that are worth looking up together. No answer holds every word of a question,
 * so each of the rarest terms is tried with each of the least common.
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
 * Reads a bounded number of postings. Rare terms are read whole. Of common ones only the newest
 * are, along with the messages that hold them beside other terms.
 */
export function findLeads(
  database: Database,
  terms: string[],
  filter: SourceFilter,
  choice: Choice,
): Postings {
  const find = postingsFinder(database, filter);
  const { sessions, messages, newest } = database.prepare(
    "SELECT count(*) AS sessions, total(messages) AS messages, max(n) AS newest FROM sources",
  ).get() as { sessions: number; messages: number; newest: number };
  const limit = Math.ceil(POSTINGS / Math.max(terms.length, 4));
  const lists = terms.map((term): List => {
    const rows = find([term], limit);
    const reached = newest + 1 - Math.floor((rows.at(-1) ?? 0) / SPAN);
    const common = rows.length === limit;
    const scale = common ? newest / reached : 1;
    let spread = 0;
    for (let at = 0, last = -1; at < rows.length; at++) {
      if (last !== (last = Math.floor(rows[at]! / SPAN))) spread++;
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
  const sessionWeights = lists.map(({ term, spread }) => emphasis(term) * rarity(spread, sessions));
  const weights = lists.map(({ term, held, spread }) =>
    emphasis(term) * (rarity(held, messages) + 0.5 * rarity(spread, sessions))
  );
  const whole = weights.reduce((sum, weight) => sum + weight, 0);
  return { weights, leads: choose(sweep(hits.sort(), weights, sessionWeights), whole, choice) };
}
