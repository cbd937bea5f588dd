/**
 * Reads turns from a host's transcript in batches, and reports a transcript whose format is not
 * recognised.
 */
import type { TimeRange } from "../home/capture_history.ts";
import { CountedTurns } from "../hosts/shared/transcripts/record_counts.ts";
import type { Transcripts, TurnsOrUnknown } from "../hosts/shared/transcripts/reader.ts";
import {
  type CoverageCounts,
  type Turn,
  unreadableTurns,
} from "../hosts/shared/transcripts/turns.ts";
import { type Deadline, isPast } from "../system/deadline.ts";
import { Failure } from "../system/errors.ts";
import { type Fields, isFields, parseJsonWithDepthLimit } from "../system/json.ts";
import { type Line, readChunks, splitLines } from "../system/lines.ts";
import type { Database } from "../system/sqlite.ts";
import { encodingOf } from "../system/text.ts";
import { recordCountsIn } from "./coverage.ts";

export type LineTranscripts = Extract<Transcripts, { form: "lines" }>;

export interface TurnBatch {
  turns: Turn[];
  /** The byte offset at which the next batch starts. */
  offset: number;
  /** Set when `offset` lies inside a line that is too long to read. */
  skipping: boolean;
  /** Whether the file has been read to its end. */
  done: boolean;
}

const BATCH_BYTES = 2 * 1024 * 1024;

/**
 * Makes the error for an unknown format. By default, a whole document or database session counts as
 * one record.
 */
function unrecognisedFormatError(
  path: string,
  records: CoverageCounts = { all: 1, unread: 1, names: [] },
): Failure {
  const names = records.names.map(({ name }) => name).sort().join(", ");
  const types = names && ` (record types: ${names})`;
  const message =
    `Nothing in the new part of "${path}" is recognised${types}: the host may have changed its format; upgrade carryover`;
  return Object.assign(new Failure("FAILED", message), { records });
}

/** Returns the record counts of an `unrecognisedFormatError`, or undefined for any other error. */
export function unknownRecordsOf(error: unknown): CoverageCounts | undefined {
  return error instanceof Failure && "records" in error
    ? error.records as CoverageCounts
    : undefined;
}

/** Whether a turn is part of the conversation, as opposed to metadata about the session. */
export const isConversationTurn = ({ type }: Turn): boolean =>
  !/^(?:about|compacted|title|turn-end|resumes)$/.test(type);

/**
 * Yields a transcript's bytes from `offset`, and refuses UTF-16. Lines are split at newline bytes
 * and resumed at byte offsets, which works for UTF-8 alone.
 */
export function* transcriptChunks(path: string, offset = 0): Generator<Uint8Array> {
  let isAtStart = offset === 0;
  for (const chunk of readChunks(path, offset)) {
    if (isAtStart && encodingOf(chunk) !== "utf-8") {
      throw new Failure("REFUSED", `"${path}" is UTF-16: save it as UTF-8`);
    }
    isAtStart = false;
    yield chunk;
  }
}

/**
 * Reads the next batch of turns from a JSON Lines transcript, until the batch size or the deadline
 * is reached.
 *
 * Throws if the rest of the file has no conversation, and either has only unknown records or has
 * unknown records that look like messages. The cursor then stays before those records, so that a
 * later release can read them.
 */
export function readBatch(
  source: LineTranscripts,
  path: string,
  from: {
    offset: number;
    skipping?: boolean;
    state: Fields;
    until?: number;
    lines?: Iterable<Line>;
    /** Returns the time range in which the line that ends at offset `end` can have been written. */
    written?(end: number): TimeRange;
  },
  deadline: Deadline,
  batchBytes = BATCH_BYTES,
): TurnBatch {
  const batch: TurnBatch = {
    turns: [],
    offset: from.offset,
    skipping: !!from.skipping,
    done: true,
  };
  const counted = new CountedTurns();
  let hasConversation = false;
  let hasKnownRecord = false;
  let unreadableCount = 0;
  let unknownRecords: "none" | "some" | "speech" = "none";
  const lines = from.lines ??
    splitLines(transcriptChunks(path, from.offset), from.offset, from.skipping);
  for (const { text, end, closed } of lines) {
    if (end > (from.until ?? Infinity)) break;
    const record = text === undefined ? undefined : parseJsonWithDepthLimit(text);
    // The host is still writing this line. A line that parses and only lacks its newline is
    // accepted.
    if (!closed && text !== undefined && !isFields(record)) break;
    const turns = isFields(record)
      ? source.read(record, from.state)
      : text?.trim()
      ? undefined
      : [];
    if (closed && record === undefined && text?.trim() !== "") unreadableCount++;
    if (isFields(record)) counted.add(record, turns);
    if (turns) {
      hasKnownRecord ||= isFields(record);
      hasConversation ||= turns.some(isConversationTurn);
      for (const turn of turns) {
        if (from.written && turn.at === undefined) turn.timeBounds = from.written(end);
      }
    } else if (unknownRecords !== "speech") {
      unknownRecords = /"(?:role|message|content|text|parts|body)"/.test(text?.slice(0, 4096) ?? "")
        ? "speech"
        : "some";
    }
    batch.offset = end;
    batch.skipping = !closed && text === undefined;
    const isFull = end - from.offset > batchBytes && (hasConversation || unknownRecords === "none");
    if (!isFull && !isPast(deadline)) continue;
    batch.done = false;
    break;
  }
  batch.turns = counted.finish().concat(unreadableTurns(unreadableCount));
  if (
    hasConversation || unknownRecords === "none" || (hasKnownRecord && unknownRecords === "some")
  ) return batch;
  if (batch.done) throw unrecognisedFormatError(path, recordCountsIn(batch.turns));
  return { turns: [], offset: from.offset, skipping: !!from.skipping, done: false };
}

/** Opens a host's SQLite database read-only for the duration of `work`. */
export async function withHostDatabase<T>(
  path: string,
  deadline: Deadline,
  work: (database: Database) => T | Promise<T>,
): Promise<T> {
  const database = await (await import("../system/sqlite.ts")).openForeignDatabase(path, deadline);
  try {
    return await work(database);
  } finally {
    database.close();
  }
}

/** Returns a reader's turns, or throws if the reader did not recognise the format. */
export function requireRecognised(reading: TurnsOrUnknown, path: string): Turn[] {
  if (!reading) throw unrecognisedFormatError(path);
  return reading;
}
