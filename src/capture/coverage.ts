/**
 * Coverage: counts of how much of a session's transcript the host's reader understood. `drift.ts`
 * uses the counts to detect format changes. They contain numbers and identifiers, and no
 * conversation text.
 */
import { emptyCounts, isIdentifier, sumCounts } from "../hosts/shared/transcripts/record_counts.ts";
import type {
  CoverageCounts,
  IdAndTime,
  ToolCall,
  ToolResult,
  Turn,
} from "../hosts/shared/transcripts/turns.ts";
import { checksum } from "../system/hash.ts";
import { asFields } from "../system/json.ts";
import { DAY } from "../system/time.ts";
import { redact } from "../text/redact.ts";

/**
 * What is counted, each as a total (`all`) and a number not understood (`unread`): transcript
 * records, tool calls, and the results of commands that were neither cancelled nor failed. A result
 * is `unread` if its outcome is unknown.
 */
export const MEASURES = ["records", "calls", "outcomes"] as const;
export type Measure = typeof MEASURES[number];

/** The counts of one day, with the time of its first turn. */
export type DayCounts = Record<Measure, CoverageCounts> & { at: number };

/**
 * A tool call that was already counted. `call` is a hash of its id. Some models reuse ids, so
 * `turn`, a hash of the turn's id and time, distinguishes the uses.
 */
interface SeenCall {
  call: string;
  turn: string;
  /**
   * `awaited` until a command's result arrives. Absent once the outcome is known, and for other
   * tools.
   */
  outcome?: "awaited" | "unknown";
}

export interface Coverage {
  /**
   * Oldest first. The first element also includes the counts of earlier days that are no longer
   * listed.
   */
  days: DayCounts[];
  /** The latest calls, for deduplication: a host may write a call or its result twice. */
  calls?: SeenCall[];
}

const MAX_DAYS = 3;
const MAX_REMEMBERED_CALLS = 20;

const shortHash = (text: string): string => checksum(text).slice(-8);

export function emptyDay(at: number): DayCounts {
  return { at, records: emptyCounts(), calls: emptyCounts(), outcomes: emptyCounts() };
}

function isShare(value: unknown): boolean {
  const { all, unread, names } = asFields(value);
  return typeof all === "number" && typeof unread === "number" && Array.isArray(names) &&
    names.every((name) => typeof asFields(name).name === "string");
}

/** Returns the day counts of a `Coverage` that was read from a file, or [] if it is malformed. */
export function validDayCounts(coverage: unknown): DayCounts[] {
  const { days } = asFields(coverage);
  const isValid = Array.isArray(days) &&
    days.map(asFields).every((day) =>
      Number.isFinite(day.at) && MEASURES.every((measure) => isShare(day[measure]))
    );
  return isValid ? days : [];
}

/** Drops the names that redaction would change: a short secret key can look like an identifier. */
function withoutSecrets(share: CoverageCounts): CoverageCounts {
  return { ...share, names: share.names.filter(({ name }) => redact(name) === name) };
}

/** Sums the record counts that the `about` (metadata) turns carry. */
export function recordCountsIn(turns: Turn[]): CoverageCounts {
  return withoutSecrets(
    sumCounts(turns.flatMap((turn) => turn.type === "about" && turn.records || [])),
  );
}

/**
 * Returns the counts to add to for time `at`. A later UTC date appends a new day, and merges two
 * old days if the list is full.
 */
function findOrAddDay(days: DayCounts[], at: number): DayCounts {
  const last = days.at(-1);
  if (last && Math.floor(at / DAY) <= Math.floor(last.at / DAY)) return last;
  const [oldest, next] = days;
  if (oldest && next && days.length >= MAX_DAYS) {
    for (const measure of MEASURES) oldest[measure] = sumCounts([oldest[measure], next[measure]]);
    days.splice(1, 1);
  }
  const day = emptyDay(at);
  days.push(day);
  return day;
}

function countCall(day: DayCounts, calls: SeenCall[], turn: ToolCall & IdAndTime): void {
  const seenCall = { call: shortHash(turn.call), turn: shortHash(`${turn.id} ${turn.at}`) };
  const isDuplicate = calls.some(({ call, turn }) =>
    call === seenCall.call && turn === seenCall.turn
  );
  if (turn.call && isDuplicate) return;
  calls.push({ ...seenCall, outcome: turn.command ? "awaited" : undefined });
  if (calls.length > MAX_REMEMBERED_CALLS) calls.shift();
  day.calls.all++;
  if (!turn.unread) return;
  const names = isIdentifier(turn.name) ? [{ name: turn.name, count: 1 }] : [];
  day.calls = sumCounts([day.calls, withoutSecrets({ all: 0, unread: 1, names })]);
}

function countResult(
  { outcomes }: DayCounts,
  calls: SeenCall[],
  { outcome, isCommandResult, cancelled, unfinished, mayLackOutcome, ...turn }: ToolResult,
): void {
  const call = shortHash(turn.call);
  const seenCall = calls.findLast((seenCall) => seenCall.call === call);
  if (!seenCall?.outcome || unfinished || mayLackOutcome) return;
  const isUnknown = !cancelled &&
    (outcome === "unknown" || (outcome === "passed" && !isCommandResult));
  // A host's error flag may outlive a change that hides the exit codes, so failures are not
  // counted.
  if (seenCall.outcome === "awaited" && !cancelled && outcome !== "failed") {
    outcomes.all++;
    if (isUnknown) outcomes.unread++;
  } else if (seenCall.outcome === "unknown" && !isUnknown && outcomes.unread > 0) outcomes.unread--;
  seenCall.outcome = isUnknown ? "unknown" : undefined;
}

/**
 * Returns a session's coverage after counting `turns`. Mutates `previous`. `at` is the time to
 * assume until a turn states a time. `isLeftOut` says whether the user's settings exclude the turn
 * at an index.
 */
export function withTurnsCounted(
  previous: Coverage | undefined,
  turns: Turn[],
  at: number,
  isLeftOut: (index: number) => boolean,
): Coverage | undefined {
  const days = validDayCounts(previous);
  const calls = days.length > 0 && previous?.calls || [];
  let hasLeftOutTurn = false;
  for (const [index, turn] of turns.entries()) {
    at = turn.at ?? at;
    if (turn.type === "about" && turn.records) {
      if (!hasLeftOutTurn && !isLeftOut(index)) {
        const day = findOrAddDay(days, at);
        day.records = sumCounts([day.records, recordCountsIn([turn])]);
      }
      hasLeftOutTurn = false;
    } else if (isLeftOut(index)) hasLeftOutTurn ||= /^(?:user|agent|tool)$/.test(turn.type);
    else if (turn.type === "tool") countCall(findOrAddDay(days, at), calls, turn);
    else if (turn.type === "result") countResult(findOrAddDay(days, at), calls, turn);
  }
  return days.length > 0 ? { days, calls } : undefined;
}
