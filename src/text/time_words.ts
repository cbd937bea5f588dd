/** Reads English dates and times with chrono. `periods.ts` loads this file only when it must. */
import { casual, type ParsedResult } from "chrono-node/en";
import { calendarSpan, daysSinceMonday, instant, type Span } from "./calendar.ts";

/** The hours at which each part of a day starts and ends. The night ends on the next day. */
const PARTS_OF_DAY: Record<string, [number, number]> = {
  morning: [0, 12],
  afternoon: [12, 18],
  evening: [18, 24],
  night: [18, 30],
};

/** Returns how many days before `today` the weekday in `text` was. Negative for a later day. */
function daysBackToWeekday(text: string, weekday: number, today: Date): number {
  const withinWeek = daysSinceMonday(today.getDay()) - daysSinceMonday(weekday);
  if (/\b(?:last|past) week\b/.test(text)) return withinWeek + 7;
  if (/\bthis\b/.test(text)) return withinWeek;
  if (/\bnext\b/.test(text)) return withinWeek - 7;
  return (withinWeek + 7) % 7 || (/\b(?:last|past)\b/.test(text) ? 7 : 0);
}

/**
 * Returns the result's date, with whatever the text leaves open filled in from the past. chrono
 * picks the nearest date, so on a Wednesday in January "friday" and "March 3" are still to come.
 * Here they are last week's Friday and last year's March 3.
 */
function dateInPast({ start, text }: ParsedResult, today: Date): Date {
  const date = start.date();
  if (start.isCertain("year")) return date;
  if (start.isCertain("month")) {
    date.setFullYear(today.getFullYear());
    if (calendarSpan("day", date).start > today.getTime()) date.setFullYear(date.getFullYear() - 1);
  } else if (start.isCertain("weekday")) {
    const daysBack = daysBackToWeekday(text, start.get("weekday") ?? 0, today);
    date.setFullYear(today.getFullYear(), today.getMonth(), today.getDate() - daysBack);
  } else if (date > today) date.setDate(date.getDate() - 1);
  return date;
}

function readWithChrono(text: string, today: Date): Span | undefined {
  const [result] = casual.parse(text, today);
  if (result?.text !== text || result.end) return undefined;
  const { start } = result;
  const date = dateInPast(result, today);
  // 3/4 is in March for some readers and in April for others.
  const isAmbiguous = result.tags().has("parser/SlashDateFormatParser") &&
    date.getDate() <= 12 && date.getDate() !== date.getMonth() + 1;
  if (isAmbiguous) return undefined;
  const isRelative = result.tags().has("result/relativeDate");
  const span = start.isCertain("hour")
    ? instant(date.getTime())
    : isRelative || start.isCertain("day") || start.isCertain("weekday")
    ? calendarSpan("day", date)
    : start.isCertain("month")
    ? calendarSpan("month", date)
    : undefined;
  // "Last 3 days" lasts until now, whereas "3 days ago" is one day.
  return span && isRelative && /^(?:last|past) /.test(text)
    ? { ...span, end: today.getTime() }
    : span;
}

/**
 * Returns the span of time that lower-case `text` names, or undefined unless the whole text names
 * exactly one. chrono finds a point in time, and the parts that the text states give the length:
 * "march" is a month, "march 3" a day, and "march 3 10:00" an instant.
 */
export function readTimeWords(text: string, now: number): Span | undefined {
  const today = new Date(now);
  if (/^(?:(?:last|this|past) )?weekend$/.test(text)) {
    const saturday = new Date(now);
    const isLastWeek = daysSinceMonday(today.getDay()) < 5 || text.startsWith("last");
    saturday.setDate(today.getDate() - daysSinceMonday(today.getDay()) + (isLastWeek ? -2 : 5));
    return { ...calendarSpan("day", saturday), end: calendarSpan("day", saturday, 1).end };
  }
  const phrase = text.replace(/^last night$/, "yesterday night")
    .replace(/^tonight$/, "this night")
    .replace(/^day before yesterday$/, "2 days ago")
    .replace(/^\d+ ?(?:min(?:ute)?|hour|day|week|month|year)s?$/, "$& ago");
  const [, dayWords, part = ""] = /^(.+) (morning|afternoon|evening|night)$/.exec(phrase) ?? [];
  const hours = PARTS_OF_DAY[part];
  if (!dayWords || !hours) return readWithChrono(phrase, today);
  const day = readWithChrono(dayWords === "this" ? "today" : dayWords, today);
  return day &&
    { start: new Date(day.start).setHours(hours[0]), end: new Date(day.start).setHours(hours[1]) };
}
