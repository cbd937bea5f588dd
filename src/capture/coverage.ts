/** How much of one session its reader understood. It holds numbers and identifiers, and no text. */
import { emptyShare, isIdentifier, sumOf } from "../hosts/shared/transcripts/record_counts.ts";
import type {
  IdAndTime,
  Share,
  ToolCall,
  ToolResult,
  Turn,
} from "../hosts/shared/transcripts/turns.ts";
import { checksum } from "../system/hash.ts";
import { asFields } from "../system/json.ts";
import { DAY } from "../system/time.ts";
import { redact } from "../text/redact.ts";

/** `outcomes` counts the results of commands that ended without failing, and those that are unknown. */
export const MEASURES = ["records", "calls", "outcomes"] as const;
export type Measure = typeof MEASURES[number];

/** The counts of one day, with the time of its first turn. */
export type DayCounts = Record<Measure, Share> & { at: number };

/** A call by a checksum of its id. Some models use an id again, so `turn` tells which use it is. */
interface SeenCall {
  call: string;
  turn: string;
  /** Absent once a command's outcome is known, and for any other tool. */
  outcome?: "awaited" | "unknown";
}

export interface Coverage {
  /** The oldest first. It also holds all the days before it. */
  days: DayCounts[];
  /** The latest calls. A host may write a call, or its result, twice. */
  calls?: SeenCall[];
}

const MOST_DAYS = 3;
const MOST_CALLS = 20;

const markOf = (text: string): string => checksum(text).slice(-8);

export function emptyDay(at: number): DayCounts {
  return { at, records: emptyShare(), calls: emptyShare(), outcomes: emptyShare() };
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

function countCall(day: DayCounts, calls: SeenCall[], turn: ToolCall & IdAndTime): void {
  const seen = { call: markOf(turn.call), turn: markOf(`${turn.id} ${turn.at}`) };
  const isRepeat = calls.some(({ call, turn }) => call === seen.call && turn === seen.turn);
  if (turn.call && isRepeat) return;
  calls.push({ ...seen, outcome: turn.command ? "awaited" : undefined });
  if (calls.length > MOST_CALLS) calls.shift();
  day.calls.all++;
  if (!turn.unread) return;
  const names = isIdentifier(turn.name) ? [{ name: turn.name, count: 1 }] : [];
  day.calls = sumOf([day.calls, withoutSecrets({ all: 0, unread: 1, names })]);
}

function countResult(
  { outcomes }: DayCounts,
  calls: SeenCall[],
  { outcome, isOfCommand, cancelled, unfinished, mayLackOutcome, ...turn }: ToolResult,
): void {
  const call = markOf(turn.call);
  const seen = calls.findLast((seen) => seen.call === call);
  if (!seen?.outcome || unfinished || mayLackOutcome) return;
  const isUnknown = !cancelled && (outcome === "unknown" || (outcome === "passed" && !isOfCommand));
  // A host's error flag may outlive a change that hides the exit codes, so failures are not counted.
  if (seen.outcome === "awaited" && !cancelled && outcome !== "failed") {
    outcomes.all++;
    if (isUnknown) outcomes.unread++;
  } else if (seen.outcome === "unknown" && !isUnknown && outcomes.unread > 0) outcomes.unread--;
  seen.outcome = isUnknown ? "unknown" : undefined;
}

/**
 * A session's coverage with its next turns counted. `before` is used up. `at` is the time until a
 * turn states one, and `isLeftOut` tells by its index a turn that the user's settings keep out.
 */
export function withTurnsCounted(
  before: Coverage | undefined,
  turns: Turn[],
  at: number,
  isLeftOut: (index: number) => boolean,
): Coverage | undefined {
  const days = daysOf(before);
  const calls = days.length > 0 && before?.calls || [];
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
  return days.length > 0 ? { days, calls } : undefined;
}
