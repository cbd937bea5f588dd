/** Durations in milliseconds, and parsing and formatting of times. */

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

/** Formats a time in this machine's time zone: "2026-03-04 09:30". */
export function localTime(time: number): string {
  return isoTime(time - new Date(time).getTimezoneOffset() * MINUTE).slice(0, 16).replace("T", " ");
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
