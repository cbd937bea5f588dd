/**
 * Checks for format drift: whether the transcript readers still understand what the hosts write.
 */
import { capturesIn } from "../capture/consent.ts";
import { daysOf } from "../capture/coverage.ts";
import { readCursor, READER } from "../capture/cursor.ts";
import { type Counted, DRIFT_ADVICE, driftText, judgeCoverage } from "../capture/drift.ts";
import { readSessionState } from "../events/session_state.ts";
import type { Context } from "../home/context.ts";
import { listState } from "../home/state.ts";
import { findHost } from "../hosts/catalog.ts";
import { sumOf } from "../hosts/shared/transcripts/record_counts.ts";
import { listUnrecognised } from "../import/unrecognised.ts";
import { count } from "../system/text.ts";
import { type Check, ok, warn } from "./check.ts";

/** Returns one session's counts of parsed and unparsed data. Session names start with the host. */
function sessionCounts(session: string, coverage: unknown): Counted {
  return { host: session.slice(0, session.indexOf("-")), session, days: daysOf(coverage) };
}

/**
 * Collects the counts for transcripts, hook payloads and unrecognised files. Counts from an earlier
 * release's readers are skipped, since they say nothing about the current readers.
 */
function collectCounts(context: Context): Counted[] {
  const { env } = context;
  const inTranscripts = listState(env, "transcriptCursor").flatMap(({ path, parts }) => {
    const cursor = readCursor(path);
    return cursor?.reader === READER && capturesIn(context, cursor.project.checkout?.top)
      ? sessionCounts(parts[0] ?? "", cursor.thread.coverage)
      : [];
  });
  const inPayloads = listState(env, "delivery").flatMap(({ parts: [project = "", name = ""] }) => {
    const { coverage } = readSessionState(env, project, name);
    return coverage?.reader === READER ? sessionCounts(name, coverage) : [];
  });
  return [...inTranscripts, ...inPayloads, ...listUnrecognised(env)];
}

export function checkDrift(context: Context): Check[] {
  if (context.config.capture === "off") return [];
  const { coverage, drift } = judgeCoverage(collectCounts(context));
  if (drift.length > 0) {
    return drift.map((hostDrift) => {
      const message = driftText(findHost(hostDrift.host)?.name ?? hostDrift.host, hostDrift);
      return warn(`${hostDrift.host}.drift`, message, DRIFT_ADVICE);
    });
  }
  if (coverage.length === 0) return [];
  const records = sumOf(coverage.map(({ records }) => records));
  const calls = sumOf(coverage.map(({ calls }) => calls));
  return [
    ok(
      "drift",
      `The readers understood ${records.all - records.unread} of ${
        count(records.all, "record")
      }, and ${calls.all - calls.unread} of ${count(calls.all, "tool call")}`,
    ),
  ];
}
