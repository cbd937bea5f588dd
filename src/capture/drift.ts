/**
 * Detects drift: a change in a host's transcript format, which shows as a rising share of data that
 * the reader does not understand. The counts come from `coverage.ts`.
 */
import { sumCounts } from "../hosts/shared/transcripts/record_counts.ts";
import type { CoverageCounts, NameCount } from "../hosts/shared/transcripts/turns.ts";
import { isoTime } from "../system/time.ts";
import { type DayCounts, type Measure, MEASURES } from "./coverage.ts";

/** The counts of one session, or of one file in which no session was recognised. */
export interface SessionCounts {
  host: string;
  session: string;
  days: DayCounts[];
}

export type HostCoverage = Record<Measure, CoverageCounts> & { host: string };

/** Drift in one measure of one host. The inherited counts cover the time from `since` until now. */
export interface Drift extends CoverageCounts {
  host: string;
  measure: Measure;
  /** `high`: too much is not understood. `jumped`: far more is not understood than earlier. */
  reason: "high" | "jumped";
  since: string;
  /** The counts from before `since`. */
  earlier: Pick<CoverageCounts, "all" | "unread">;
}

interface DriftThresholds {
  /** Fewer items than this that were not understood are never drift, whatever their share. */
  minUnread: number;
  /** A share of at least this is drift, whatever the earlier share was. */
  highShare: number;
  /** A share of at least this is drift if it is also `JUMP_FACTOR` times the earlier share. */
  minShare: number;
}

const THRESHOLDS: Record<Measure, DriftThresholds> = {
  records: { minUnread: 5, highShare: 0.1, minShare: 0.02 },
  calls: { minUnread: 5, highShare: 0.1, minShare: 0.02 },
  // Some hosts never state an outcome, and any host may run a few commands in the background.
  outcomes: { minUnread: 20, highShare: Infinity, minShare: 0.95 },
};
const JUMP_FACTOR = 4;
/** An earlier share is only compared with if it is based on at least this many items. */
const MIN_EARLIER_ITEMS = 20;
const MAX_NAMES = 8;

export const DRIFT_ADVICE =
  "upgrade carryover, then run carryover import; if this stays, report it to carryover's maintainers";

const unreadFraction = ({ all, unread }: Drift["earlier"]): number => all > 0 ? unread / all : 0;

/**
 * Returns each host's day counts, latest first. Of two copies of a session, only the larger counts.
 */
function daysByHost(sessionCounts: SessionCounts[]): [host: string, days: DayCounts[]][] {
  const sizeOf = (days: DayCounts[] = []): number =>
    days.reduce((sum, { records, calls }) => sum + records.all + calls.all, 0);
  const hosts = new Map<string, Map<string, DayCounts[]>>();
  for (const { host, session, days } of sessionCounts) {
    const sessions = hosts.get(host) ?? new Map<string, DayCounts[]>();
    if (sizeOf(days) > sizeOf(sessions.get(session))) hosts.set(host, sessions.set(session, days));
  }
  return [...hosts].sort(([a], [b]) => a.localeCompare(b))
    .map(([host, sessions]) => [host, [...sessions.values()].flat().sort((a, b) => b.at - a.at)]);
}

/** Sums one measure over the days, and keeps the most frequent names that were not understood. */
function totalOf(days: DayCounts[], measure: Measure): CoverageCounts {
  const shares = days.map((day) => day[measure]);
  const counts = new Map<string, number>();
  for (const { name, count } of shares.flatMap(({ names }) => names)) {
    counts.set(name, (counts.get(name) ?? 0) + count);
  }
  const names = [...counts].map(([name, count]) => ({ name, count }))
    .sort((a, b) => b.count - a.count || a.name.localeCompare(b.name));
  return { ...sumCounts(shares), names: names.slice(0, MAX_NAMES) };
}

function driftReason(
  { minUnread, highShare, minShare }: DriftThresholds,
  recent: Drift["earlier"],
  earlier: Drift["earlier"],
): Drift["reason"] | undefined {
  const share = unreadFraction(recent);
  if (recent.unread < minUnread || share < minShare) return undefined;
  if (earlier.all >= MIN_EARLIER_ITEMS && share >= JUMP_FACTOR * unreadFraction(earlier)) {
    return "jumped";
  }
  return share >= highShare ? "high" : undefined;
}

/**
 * Returns the drift in one measure, if any. The host may have changed on any day, and a fixed
 * window would dilute yesterday's change with good days. Each day is therefore tried as the start,
 * and the day with the most unread items above the threshold is reported.
 */
function findDrift(host: string, days: DayCounts[], measure: Measure): Drift | undefined {
  const thresholds = THRESHOLDS[measure];
  const total = totalOf(days, measure);
  const recent = { all: 0, unread: 0 };
  let best;
  for (const [index, { at, [measure]: day }] of days.entries()) {
    recent.all += day.all;
    recent.unread += day.unread;
    const earlier = { all: total.all - recent.all, unread: total.unread - recent.unread };
    const reason = day.unread > 0 && driftReason(thresholds, recent, earlier);
    const excess = recent.unread - thresholds.minShare * recent.all;
    if (reason && (!best || excess > best.excess)) best = { index, at, reason, earlier, excess };
  }
  if (!best) return undefined;
  const { index, at, reason, earlier } = best;
  const share = totalOf(days.slice(0, index + 1), measure);
  return { host, measure, reason, since: isoTime(at), ...share, earlier };
}

/** Returns each host's total counts, and all the drift that they show. */
export function summariseCoverage(
  sessionCounts: SessionCounts[],
): { coverage: HostCoverage[]; drift: Drift[] } {
  const hosts = daysByHost(sessionCounts);
  return {
    coverage: hosts.map(([host, days]) => ({
      host,
      records: totalOf(days, "records"),
      calls: totalOf(days, "calls"),
      outcomes: totalOf(days, "outcomes"),
    })),
    drift: hosts.flatMap(([host, days]) =>
      MEASURES.flatMap((measure) => findDrift(host, days, measure) ?? [])
    ),
  };
}

const WORDING: Record<Measure, [things: string, fault: string, names: string]> = {
  records: ["transcript lines", "were not understood", "Types"],
  calls: ["tool calls", "gave no command or file", "Tools"],
  outcomes: ["commands", "have an unknown outcome", ""],
};

const percent = (share: Drift["earlier"]): string => `${Math.round(100 * unreadFraction(share))}%`;

const formatNameCount = ({ name, count }: NameCount): string => `${name} (${count})`;

/** Describes the drift in one line, which starts with `hostName`. */
export function driftText(hostName: string, drift: Drift): string {
  const { measure, reason, since, all, unread, names, earlier } = drift;
  const [itemNoun, fault, heading] = WORDING[measure];
  const before = reason === "jumped" ? `, against ${percent(earlier)} before` : "";
  return `${hostName} may have changed its format: ${unread} of ${all} ${itemNoun} since ${
    since.slice(0, 10)
  } ${fault} (${percent(drift)}${before})${
    names.length > 0 ? `. ${heading}: ${names.map(formatNameCount).join(", ")}` : ""
  }`;
}
