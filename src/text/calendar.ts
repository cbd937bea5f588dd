/** Days, weeks, months, quarters and years in this machine's time zone. */

/** The time from `start` up to, and not including, `end`. For an instant the two are equal. */
export interface Span {
  start: number;
  end: number;
}

export const instant = (time: number): Span => ({ start: time, end: time });

const MONTHS_IN = { month: 1, quarter: 3, year: 12 };

/** Converts a weekday as `Date` numbers it, from Sunday, to the days since Monday. */
export const daysSinceMonday = (weekday: number): number => (weekday + 6) % 7;

/**
 * Returns the calendar unit that contains `date`, or the unit `shift` units later. Both ends are
 * local midnights, so a day on which the clocks change is 23 or 25 hours long.
 */
export function calendarSpan(
  unit: "day" | "week" | keyof typeof MONTHS_IN,
  date: Date,
  shift = 0,
): Span {
  const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
  const startOf = (units: number): Date => {
    if (unit === "day") return new Date(year, month, day + units);
    if (unit === "week") {
      return new Date(year, month, day - daysSinceMonday(date.getDay()) + 7 * units);
    }
    return new Date(year, month - month % MONTHS_IN[unit] + units * MONTHS_IN[unit]);
  };
  return { start: startOf(shift).getTime(), end: startOf(shift + 1).getTime() };
}
