/**
 * Parses a search query into terms, phrases and a date range, and provides the scoring helpers that
 * use them.
 */
import { DAY } from "../system/time.ts";
import { MOST_TERMS } from "./index/candidates.ts";
import { queryTerms } from "./terms.ts";

export interface Query {
  terms: string[];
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

function period(year: number, month: number, day?: number): Query["period"] {
  const from = Date.UTC(year, month, day ?? 1);
  return { from, to: day ? from + DAY : Date.UTC(year, month + 1, 1) };
}

/**
 * Finds a date in lower-case text, such as "2024-03-05", "5th of march", "in may", "yesterday" or
 * "last week".
 */
function periodIn(text: string, now: number): Query["period"] {
  const iso = /\b(\d{4})-(\d\d)(?:-(\d\d))?\b/.exec(text);
  if (iso) return period(Number(iso[1]), Number(iso[2]) - 1, Number(iso[3]) || undefined);
  const written = MONTHS.some((month) => text.includes(month)) && new RegExp(
    `\\b(in |during )?(?:${DAY_NUMBER} (?:of )?)?${MONTH}\\b\\.?(?: ${DAY_NUMBER}\\b)?(?:,? ?(\\d{4}))?`,
    "g",
  );
  for (
    const [, preposition, before, name = "", after, year] of written ? text.matchAll(written) : []
  ) {
    // A month name alone is not a date, because "may" and "march" are also verbs.
    if (!preposition && !before && !after && !year) continue;
    const month = MONTHS.indexOf(name.slice(0, 3));
    const today = new Date(now);
    const latest = today.getUTCFullYear() - Number(month > today.getUTCMonth());
    return period(Number(year ?? latest), month, Number(before ?? after) || undefined);
  }
  if (/\byesterday\b/.test(text)) return { from: now - 2 * DAY, to: now - DAY / 2 };
  return /\blast week\b/.test(text) ? { from: now - 14 * DAY, to: now - 3 * DAY } : undefined;
}

export function parseQuery(text: string, now: number): Query {
  const lower = text.toLowerCase().replace(/\s+/g, " ").trim();
  const quoted = [...lower.matchAll(/["“`]([^"”`]+)["”`]/g)].map((match) => match[1] ?? "");
  return {
    terms: queryTerms(text).slice(0, MOST_TERMS),
    phrases: [lower, ...quoted].filter((phrase) => /\W|_/.test(phrase)),
    period: periodIn(lower, now),
  };
}

/**
 * Scores a time range from 1, inside the query's period, down to 0. The score falls three times
 * more slowly after the period than before it, because events are mostly discussed afterwards.
 */
export function closeness({ period }: Query, from: number, to = from): number {
  if (!period) return 0;
  const days = Math.max(0, (from - period.to) / DAY, 3 * (period.from - to) / DAY);
  return 1 / (1 + (days / 7) ** 2);
}

/**
 * Returns the weighted share of the query's adjacent term pairs that are also adjacent in `terms`.
 */
export function pairShare(query: Query, weights: number[], terms: string[]): number {
  const found = new Set<number>();
  for (let at = 1; at < terms.length; at++) {
    if (!terms[at] || !terms[at - 1]) continue;
    const second = query.terms.indexOf(terms[at] ?? "");
    if (second > 0 && query.terms[second - 1] === terms[at - 1]) found.add(second);
  }
  const weightOf = (second: number): number =>
    Math.min(weights[second - 1] ?? 0, weights[second] ?? 0);
  return sum([...found].map(weightOf)) / sum(weights);
}

export function holdsPhrase({ phrases }: Query, text: string): boolean {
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
