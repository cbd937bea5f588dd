/**
 * Parses dates that people write by hand. `Date.parse` alone would read 04.03.2026 as April, and
 * any number as a year.
 */
import { parseTime } from "../system/time.ts";

export interface ParsedDate {
  time?: number;
  /** Why `time` is a guess or is missing, as the end of a sentence: "is not a date". */
  problem?: string;
}

const UNREADABLE: ParsedDate = { problem: "is not a date" };
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;

/**
 * Validates and builds a date. `clock` is the text after the day: empty, or a time of day with an
 * optional zone.
 */
function dateOf(year: number, month: number, day: number, clock = ""): ParsedDate {
  const date = new Date(Date.UTC(year, month - 1, day));
  if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) return UNREADABLE;
  const iso = date.toISOString().slice(0, 10);
  const rest = clock.replace(/^[T,\s]+/i, "");
  if (rest !== "" && !/^\d\d?:\d\d/.test(rest)) return UNREADABLE;
  const time = rest === ""
    ? parseTime(iso)
    : parseTime(`${iso}T${rest}`) ?? parseTime(`${iso} ${rest}`);
  return time === undefined ? UNREADABLE : { time };
}

/** Interprets a date that ends with the year, where either the day or the month may come first. */
function parseYearLast([, a, separator, b, year, clock]: RegExpExecArray): ParsedDate {
  const [first, second] = [Number(a), Number(b)];
  if (second > 12) return dateOf(Number(year), first, second, clock);
  const dayFirst = dateOf(Number(year), second, first, clock);
  if (first > 12 || first === second || dayFirst.problem) return dayFirst;
  // With dots the day nearly always comes first. With other separators, both orders are common.
  return separator === "."
    ? { ...dayFirst, problem: "is taken as day.month.year" }
    : { problem: "could have the day or the month first" };
}

/** Parses `2026-03-04`, `20260304`, `04.03.2026`, `March 4th 2026` or a Unix timestamp. */
export function parseHandwrittenDate(text: string): ParsedDate {
  const yearFirst = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(\D.*)?$/.exec(text) ??
    /^(\d{4})(\d\d)(\d\d)$/.exec(text);
  if (yearFirst) {
    const [, year, month, day, clock] = yearFirst;
    return dateOf(Number(year), Number(month), Number(day), clock);
  }
  const yearLast = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(\D.*)?$/.exec(text);
  if (yearLast) return parseYearLast(yearLast);
  // Seconds or milliseconds since 1970, for the years 2001 to 2033.
  const isEpoch = /^1\d{9}(?:\d{3}|\.\d+)?$/.test(text);
  const withoutOrdinal = text.replace(/(?<=\d)(?:st|nd|rd|th)\b/, "");
  const hasMonthName = MONTH_NAME.test(withoutOrdinal) && /\b\d{4}\b/.test(withoutOrdinal) &&
    /\b\d\d?\b/.test(withoutOrdinal);
  const dateText = withoutOrdinal.includes(":") ? withoutOrdinal : `${withoutOrdinal} UTC`;
  const time = isEpoch ? parseTime(Number(text)) : hasMonthName ? parseTime(dateText) : undefined;
  return time === undefined ? UNREADABLE : { time };
}
