/** How much of one session its reader understood. It holds numbers and identifiers, and no text. */
import { emptyShare, isIdentifier, withName } from "../hosts/transcripts/record_counts.ts";
import type { Share, ToolCall, ToolResult, Turn } from "../hosts/transcripts/turns.ts";
import { checksum } from "../system/hash.ts";
import { asFields } from "../system/json.ts";
import { DAY } from "../system/time.ts";
import { redact } from "../text/redact.ts";

/** `outcomes` counts the commands that have a result, and those of them whose outcome is unknown. */
export const MEASURES = ["records", "calls", "outcomes"] as const;
export type Measure = typeof MEASURES[number];

/** The counts of one day, with the time of its first turn. */
export type DayCounts = Record<Measure, Share> & { at: number };

type CallState = "done" | "running" | "unknown";

export interface Coverage {
  /** The oldest first. It also holds all the days before it. */
  days: DayCounts[];
  /** The latest calls, by a checksum of their ids. A host may write a call, or its result, twice. */
  calls?: [call: string, state: CallState][];
}

const MOST_DAYS = 3;
const MOST_CALLS = 30;

export function emptyDay(at: number): DayCounts {
  return { at, records: emptyShare(), calls: emptyShare(), outcomes: emptyShare() };
}

export function sumOf(shares: Share[]): Share {
  return shares.reduce((sum, { all, unread, names }) => ({
    all: sum.all + all,
    unread: sum.unread + unread,
    names: names.reduce(withName, sum.names),
  }), emptyShare());
}

function isShare(value: unknown): boolean {
  const { all, unread, names } = asFields(value);
  return typeof all === "number" && typeof unread === "number" && Array.isArray(names) &&
    names.every((name) => typeof asFields(name).name === "string");
}

/** The days of a coverage that was read from a file. None if it is damaged. */
export function daysOf(coverage: unknown): DayCounts[] {
  const { days } = asFields(coverage);
  const isSound = Array.isArray(days) &&
    days.map(asFields).every((day) =>
      Number.isFinite(day.at) && MEASURES.every((measure) => isShare(day[measure]))
    );
  return isSound ? days : [];
}

/** A short key can look like an identifier. */
function withoutSecrets(share: Share): Share {
  return { ...share, names: share.names.filter(({ name }) => redact(name) === name) };
}

/** The records that the `about` turns among these have counted. */
export function recordsIn(turns: Turn[]): Share {
  return withoutSecrets(
    sumOf(turns.flatMap((turn) => turn.type === "about" && turn.records || [])),
  );
}

/** The day to count in. Only a later date begins a new one. */
function dayAt(days: DayCounts[], at: number): DayCounts {
  const last = days.at(-1);
  if (last && Math.floor(at / DAY) <= Math.floor(last.at / DAY)) return last;
  const [oldest, next] = days;
  if (oldest && next && days.length >= MOST_DAYS) {
    for (const measure of MEASURES) oldest[measure] = sumOf([oldest[measure], next[measure]]);
    days.splice(1, 1);
  }
  const day = emptyDay(at);
  days.push(day);
  return day;
}

function countCall(day: DayCounts, calls: Map<string, CallState>, turn: ToolCall): void {
  const call = checksum(turn.call);
  if (turn.call && calls.has(call)) return;
  calls.set(call, turn.command ? "running" : "done");
  day.calls.all++;
  if (!turn.unread) return;
  const names = isIdentifier(turn.name) ? [{ name: turn.name, count: 1 }] : [];
  day.calls = sumOf([day.calls, withoutSecrets({ all: 0, unread: 1, names })]);
}

function countResult(
  { outcomes }: DayCounts,
  calls: Map<string, CallState>,
  { outcome, isOfCommand, cancelled, ...turn }: ToolResult,
): void {
  const call = checksum(turn.call);
  const state = calls.get(call) ?? "done";
  if (state === "done") return;
  const isKnown = cancelled || outcome === "failed" || (outcome === "passed" && isOfCommand);
  calls.set(call, isKnown ? "done" : "unknown");
  if (state === "running") outcomes.all++;
  if (state === "running" && !isKnown) outcomes.unread++;
  if (state === "unknown" && isKnown && outcomes.unread > 0) outcomes.unread--;
}

/**
 * A session's coverage with its next turns counted. `at` is the time until a turn states one, and
 * `isLeftOut` tells by its index a turn that the user's settings keep out.
 */
export function withTurnsCounted(
  before: Coverage | undefined,
  turns: Turn[],
  at: number,
  isLeftOut: (index: number) => boolean,
): Coverage | undefined {
  const days = structuredClone(daysOf(before));
  const calls = new Map(days.length > 0 ? before?.calls : []);
  let hasGap = false;
  for (const [index, turn] of turns.entries()) {
    at = turn.at ?? at;
    if (turn.type === "about" && turn.records) {
      if (!hasGap && !isLeftOut(index)) {
        const day = dayAt(days, at);
        day.records = sumOf([day.records, recordsIn([turn])]);
      }
      hasGap = false;
    } else if (isLeftOut(index)) hasGap ||= /^(?:user|agent|tool)$/.test(turn.type);
    else if (turn.type === "tool") countCall(dayAt(days, at), calls, turn);
    else if (turn.type === "result") countResult(dayAt(days, at), calls, turn);
  }
  return days.length > 0 ? { days, calls: [...calls].slice(-MOST_CALLS) } : undefined;
}
