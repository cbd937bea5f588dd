/**
 * Parses a search query into terms, phrases and a date range, and provides the scoring helpers that
 * use them.
 */
import { DAY } from "../system/time.ts";
import { MAX_QUERY_TERMS } from "./index/candidates.ts";
import { queryTerms, type WordForms } from "./terms.ts";

export interface Query {
  /** The query as it was typed. */
  text: string;
  terms: string[];
  /** Set once the query has been fitted to the languages of an index. */
  forms?: WordForms;
  /**
   * The whole query and each quoted part, in lower case. A literal match of any of them earns a
   * bonus.
   */
  phrases: string[];
  /** The time range that the query mentions, if any. */
  period?: { from: number; to: number };
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH =
  "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
const DAY_NUMBER = "(\\d\\d?)(?:st|nd|rd|th)?";

function calendarPeriod(year: number, month: number, day?: number): Query["period"] {
  const from = Date.UTC(year, month, day ?? 1);
  return { from, to: day ? from + DAY : Date.UTC(year, month + 1, 1) };
}

/**
 * Finds a date in lower-case text, such as "2024-03-05", "5th of march", "in may", "yesterday" or
 * "last week".
 */
function periodIn(text: string, now: number): Query["period"] {
  const iso = /\b(\d{4})-(\d\d)(?:-(\d\d))?\b/.exec(text);
  if (iso) return calendarPeriod(Number(iso[1]), Number(iso[2]) - 1, Number(iso[3]) || undefined);
  const datePattern = MONTHS.some((month) => text.includes(month)) && new RegExp(
    `\\b(in |during )?(?:${DAY_NUMBER} (?:of )?)?${MONTH}\\b\\.?(?: ${DAY_NUMBER}\\b)?(?:,? ?(\\d{4}))?`,
    "g",
  );
  for (
    const [, preposition, dayBefore, name = "", dayAfter, year] of datePattern
      ? text.matchAll(datePattern)
      : []
  ) {
    // A month name alone is not a date, because "may" and "march" are also verbs.
    if (!preposition && !dayBefore && !dayAfter && !year) continue;
    const month = MONTHS.indexOf(name.slice(0, 3));
    const today = new Date(now);
    const latestYear = today.getUTCFullYear() - Number(month > today.getUTCMonth());
    return calendarPeriod(
      Number(year ?? latestYear),
      month,
      Number(dayBefore ?? dayAfter) || undefined,
    );
  }
  if (/\byesterday\b/.test(text)) return { from: now - 2 * DAY, to: now - DAY / 2 };
  return /\blast week\b/.test(text) ? { from: now - 14 * DAY, to: now - 3 * DAY } : undefined;
}

export function parseQuery(text: string, now: number): Query {
  const lower = text.toLowerCase().replace(/\s+/g, " ").trim();
  const quoted = [...lower.matchAll(/["“`]([^"”`]+)["”`]/g)].map((match) => match[1] ?? "");
  return {
    text,
    terms: queryTerms(text).slice(0, MAX_QUERY_TERMS),
    phrases: [lower, ...quoted].filter((phrase) => /\W|_/.test(phrase)),
    period: periodIn(lower, now),
  };
}

/**
 * Scores a time range from 1, inside the query's period, down to 0. The score falls three times
 * more slowly after the period than before it, because events are mostly discussed afterwards.
 */
export function dateCloseness({ period }: Query, from: number, to = from): number {
  if (!period) return 0;
  const days = Math.max(0, (from - period.to) / DAY, 3 * (period.from - to) / DAY);
  return 1 / (1 + (days / 7) ** 2);
}

/**
 * Returns the weighted share of the query's adjacent term pairs that are also adjacent in `terms`.
 */
export function adjacentPairShare(query: Query, weights: number[], terms: string[]): number {
  const matchedPairs = new Set<number>();
  for (let index = 1; index < terms.length; index++) {
    if (!terms[index] || !terms[index - 1]) continue;
    const second = query.terms.indexOf(terms[index] ?? "");
    if (second > 0 && query.terms[second - 1] === terms[index - 1]) matchedPairs.add(second);
  }
  const weightOf = (second: number): number =>
    Math.min(weights[second - 1] ?? 0, weights[second] ?? 0);
  return sum([...matchedPairs].map(weightOf)) / sum(weights);
}

export function containsPhrase({ phrases }: Query, text: string): boolean {
  const lower = phrases.length > 0 ? text.toLowerCase() : "";
  return phrases.some((phrase) => lower.includes(phrase));
}

/**
 * Applies BM25's saturation curve: 1 for one occurrence in a text of typical length, and at most
 * 2.2.
 */
export function saturated(amount: number): number {
  return amount * 2.2 / (amount + 1.2);
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
