/** Reads the time words of `--since` and `--until`, in this machine's time zone. */
import type { Environment } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { DAY, HOUR, isoTime, localTime, MINUTE } from "../system/time.ts";
import { calendarSpan, instant, type Span } from "./calendar.ts";
import { oneLine } from "./sanitise.ts";

/** A range of time. `since` is inclusive and `until` is exclusive. A missing bound is open. */
export interface Period {
  since?: number;
  until?: number;
}

export interface PeriodWords {
  since?: string;
  until?: string;
}

const UNIT_MS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY, y: 365 * DAY };

/** Reads `2026`, `2026-03`, `2026-03-04`, or such a day with a time and perhaps a zone. */
function isoSpan(text: string): Span | undefined {
  const [, year, month, day, clock] = /^(\d{4})(?:-(\d\d?)(?:-(\d\d?)([t ]\d\d:.*)?)?)?$/
    .exec(text) ?? [];
  if (!year) return undefined;
  const date = new Date(Number(year), Number(month ?? 1) - 1, Number(day ?? 1));
  // `Date` turns February 30 into a day of March.
  if (date.getMonth() !== Number(month ?? 1) - 1) return undefined;
  if (!clock) return calendarSpan(day ? "day" : month ? "month" : "year", date);
  const time = Date.parse(text.toUpperCase());
  return Number.isNaN(time) ? undefined : instant(time);
}

/** Reads the forms that need no library: durations, ISO dates, and "last week" and its kin. */
function simpleSpan(text: string, now: number): Span | undefined {
  const [, amount, unitLetter = ""] = /^(\d+) ?([mhdwy])$/.exec(text) ?? [];
  if (amount) return instant(Math.max(0, now - Number(amount) * (UNIT_MS[unitLetter] ?? 0)));
  if (text === "today" || text === "yesterday") {
    return calendarSpan("day", new Date(now), text === "today" ? 0 : -1);
  }
  const [, which, unit] = /^(this|last|previous) (week|month|quarter|year)$/.exec(text) ?? [];
  return unit
    ? calendarSpan(unit as "week", new Date(now), which === "this" ? 0 : -1)
    : isoSpan(text);
}

async function spanOf(bound: keyof Period, words: string, now: number): Promise<Span> {
  const text = words.trim().toLowerCase().replace(/\s+/g, " ").replace(/^(?:on|in|the) /, "");
  const span = simpleSpan(text, now) ?? (await import("./time_words.ts")).readTimeWords(text, now);
  // The comparison also fails for a date that is out of range, whose time is NaN.
  if (span && Math.abs(span.start) < 1e14) return span;
  throw new Failure(
    "USAGE",
    `Cannot read ${bound} "${oneLine(words, 80)}": use one day or period, such as yesterday, ` +
      "monday, last week, 3 days ago, March 3, 12h, 7d or 2026-01-31",
  );
}

/**
 * Converts time words to a period. `since` becomes the start of the day or period that it names,
 * and `until` the end, so `{ since: "yesterday", until: "yesterday" }` is all of yesterday. A
 * duration such as `12h`, or a time of day, names one instant. Weeks start on Monday. Throws a
 * usage error for text that is not wholly understood, and for a period that ends before it starts.
 */
export async function parsePeriod(env: Environment, words: PeriodWords): Promise<Period> {
  const now = env.now();
  const period: Period = {};
  if (words.since !== undefined) period.since = (await spanOf("since", words.since, now)).start;
  if (words.until !== undefined) period.until = (await spanOf("until", words.until, now)).end;
  const { since = -Infinity, until = Infinity } = period;
  if (since >= until) {
    throw new Failure(
      "USAGE",
      `The period is reversed or empty: since "${words.since}" starts at ${localTime(since)}, ` +
        `and until "${words.until}" ends at ${localTime(until)}`,
    );
  }
  return period;
}

/**
 * Replaces an input's time words with ISO instants, which `parsePeriod` reads the same way in every
 * time zone. A client does this before it sends the input to a server.
 */
export async function withAbsolutePeriod<Input extends PeriodWords>(
  env: Environment,
  input: Input,
): Promise<Input> {
  const bounds = Object.entries(await parsePeriod(env, input));
  return { ...input, ...Object.fromEntries(bounds.map(([name, time]) => [name, isoTime(time)])) };
}

/** Whether any part of the time from `first` to `last` lies in the period. */
export function overlapsPeriod({ since, until }: Period, first: number, last = first): boolean {
  return last >= (since ?? -Infinity) && first < (until ?? Infinity);
}
