/** Durations in milliseconds, and parsing and formatting of times. */
import { Failure } from "./errors.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

/**
 * Converts an ISO string, or seconds or milliseconds since the epoch, to milliseconds since the
 * epoch.
 */
export function parseTime(value: unknown): number | undefined {
  const time = typeof value === "number"
    ? (value < 1e11 ? value * 1000 : value)
    : typeof value === "string"
    ? Date.parse(value)
    : NaN;
  return time > 0 && time < 1e14 ? Math.floor(time) : undefined;
}

/** Formats how long ago a time was: "just now", "5m ago", "3h ago", "12d ago". */
export function formatAge(time: number, now: number): string {
  const elapsedMs = now - time;
  if (elapsedMs < MINUTE) return "just now";
  if (elapsedMs < HOUR) return `${Math.floor(elapsedMs / MINUTE)}m ago`;
  return elapsedMs < DAY
    ? `${Math.floor(elapsedMs / HOUR)}h ago`
    : `${Math.floor(elapsedMs / DAY)}d ago`;
}

const UNIT_MS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY, y: 365 * DAY };

/**
 * Returns the start time of a period that is given as `90m`, `12h`, `7d`, `2w`, `1y` or an ISO
 * date.
 */
export function parseSince(text: string, now: number): number {
  const [, amount, unit = ""] = /^(\d+) ?([a-z])$/.exec(text) ?? [];
  const time = /^\d{4}-\d\d/.test(text)
    ? Date.parse(text)
    : now - Number(amount) * (UNIT_MS[unit] ?? NaN);
  if (Number.isNaN(time)) {
    throw new Failure("USAGE", `Cannot read since "${text}": use 12h, 7d, 2w or 2026-01-31`);
  }
  return time;
}
