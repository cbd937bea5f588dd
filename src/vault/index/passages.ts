/** The first stage of searching sessions: from postings to the most promising passages. */
import { attempt } from "../../system/errors.ts";
import { readSlice } from "../../system/files.ts";
import type { Database } from "../../system/sqlite.ts";
import { type Entry, parseEntries, searchableText } from "../sessions.ts";
import { numbers, rarity } from "./database.ts";
import { MARK_EVERY, type Source, SPAN } from "./session_index.ts";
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
  /** The weight of the query's terms in and around the message. */
  near: number;
  /** How well the whole session covers the query, from 0 to 1. */
  session: number;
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

/** Scores each message that holds a term. `hits` is sorted, and each is `row * MOST_TERMS + term`. */
function sweep(hits: Float64Array, weights: number[], sessionWeights: number[]): Lead[] {
  const leads: Lead[] = [];
  const rowAt = (index: number): number => Math.floor((hits[index] ?? -1e3) / MOST_TERMS);
  const whole = sessionWeights.reduce((sum, weight) => sum + weight, 0);
  const best = new Float64Array(weights.length);
  const counts = new Float64Array(weights.length);
  const reach = NEARNESS.length - 1;
  for (let index = 0, from = 0, opened = 0; index < hits.length; index++) {
    const row = rowAt(index);
    const n = Math.floor(row / SPAN);
    counts[(hits[index] ?? 0) % MOST_TERMS]!++;
    if (row === rowAt(index + 1)) continue;
    while (rowAt(from) < row - reach) from++;
    let near = 0;
    best.fill(0);
    for (let other = from; other < hits.length && rowAt(other) <= row + reach; other++) {
      const term = hits[other]! % MOST_TERMS;
      const gain = NEARNESS[Math.abs(rowAt(other) - row)]! - best[term]!;
      if (gain <= 0) continue;
      best[term]! += gain;
      near += gain * weights[term]!;
    }
    leads.push({ n, ordinal: row % SPAN, near, session: 0 });
    if (n === Math.floor(rowAt(index + 1) / SPAN)) continue;
    let covered = 0;
    counts.forEach((count, term) => covered += sessionWeights[term]! * count / (count + 1.5));
    for (; opened < leads.length; opened++) leads[opened]!.session = covered / whole;
    counts.fill(0);
  }
  return leads;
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
export function findLeads(database: Database, terms: string[], filter: SourceFilter): Postings {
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
  lists.forEach(({ rows }, term) =>
    rows.forEach((row) => hits[filled++] = row * MOST_TERMS + term)
  );
  const sessionWeights = lists.map(({ term, spread }) => emphasis(term) * rarity(spread, sessions));
  const weights = lists.map(({ term, held, spread }) =>
    emphasis(term) * (rarity(held, messages) + 0.5 * rarity(spread, sessions))
  );
  return { weights, leads: sweep(hits.sort(), weights, sessionWeights) };
}

export function sourceOf(database: Database, n: number): Source {
  return database.prepare("SELECT * FROM sources WHERE n = ?").get(n) as Source;
}

export interface Message {
  ordinal: number;
  entry: Entry;
  text: string;
}

/** The messages from `reach` before `ordinal` to `reach` after it, read from the session's file. */
export function readPassage(
  database: Database,
  source: Source,
  path: string,
  ordinal: number,
  reach: number,
): Message[] {
  const first = Math.floor(Math.max(0, ordinal - reach) / MARK_EVERY) * MARK_EVERY;
  const after = Math.ceil((ordinal + reach + 1) / MARK_EVERY) * MARK_EVERY;
  const [from = 0, to = source.size] = numbers(
    database,
    "SELECT offset AS id FROM marks WHERE marks.id IN (?, ?) ORDER BY marks.id",
    source.n * SPAN + first,
    source.n * SPAN + after,
  );
  return messagesOf(parseEntries(attempt(() => readSlice(path, from, to - from)) ?? ""), first)
    .filter((message) => Math.abs(message.ordinal - ordinal) <= reach);
}

/** The entries that search sees, numbered as the index numbers them. */
export function messagesOf(entries: Entry[], first = 0): Message[] {
  return entries.map((entry) => ({ entry, text: searchableText(entry) ?? "" }))
    .filter(({ text }) => text !== "")
    .map((message, index) => ({ ...message, ordinal: first + index }));
}
