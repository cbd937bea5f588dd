/**
 * Checks for format drift: whether the transcript readers still understand what the hosts write.
 */
import { isCaptureAllowedIn } from "../capture/consent.ts";
import { validDayCounts } from "../capture/coverage.ts";
import { readCursor, READER_VERSION } from "../capture/cursor.ts";
import {
  DRIFT_ADVICE,
  driftText,
  type SessionCounts,
  summariseCoverage,
} from "../capture/drift.ts";
import { readSessionState } from "../events/session_state.ts";
import type { Context } from "../home/context.ts";
import { listState } from "../home/state.ts";
import { findHost } from "../hosts/catalog.ts";
import { sumCounts } from "../hosts/shared/transcripts/record_counts.ts";
import { listUnrecognised } from "../import/unrecognised.ts";
import { count } from "../system/text.ts";
import { type Check, ok, warn } from "./check.ts";

/** Returns one session's counts of parsed and unparsed data. Session names start with the host. */
function sessionCounts(session: string, coverage: unknown): SessionCounts {
  return { host: session.slice(0, session.indexOf("-")), session, days: validDayCounts(coverage) };
}

/**
 * Collects the counts for transcripts, hook payloads and unrecognised files. Counts from an earlier
 * release's readers are skipped, since they say nothing about the current readers.
 */
function collectCounts(context: Context): SessionCounts[] {
  const { env } = context;
  const inTranscripts = listState(env, "transcriptCursor").flatMap(({ path, parts }) => {
    const cursor = readCursor(path);
    return cursor?.reader === READER_VERSION &&
        isCaptureAllowedIn(context, cursor.project.checkout?.top)
      ? sessionCounts(parts[0] ?? "", cursor.thread.coverage)
      : [];
  });
  const inPayloads = listState(env, "sessionState").flatMap(
    ({ parts: [project = "", name = ""] }) => {
      const { coverage } = readSessionState(env, project, name);
      return coverage?.reader === READER_VERSION ? sessionCounts(name, coverage) : [];
    },
  );
  return [...inTranscripts, ...inPayloads, ...listUnrecognised(env)];
}

export function checkDrift(context: Context): Check[] {
  if (context.config.capture === "off") return [];
  const { coverage, drift } = summariseCoverage(collectCounts(context));
  if (drift.length > 0) {
    return drift.map((hostDrift) => {
      const message = driftText(findHost(hostDrift.host)?.name ?? hostDrift.host, hostDrift);
      return warn(`${hostDrift.host}.drift`, message, DRIFT_ADVICE);
    });
  }
  if (coverage.length === 0) return [];
  const records = sumCounts(coverage.map(({ records }) => records));
  const calls = sumCounts(coverage.map(({ calls }) => calls));
  return [
    ok(
      "drift",
      `The transcript readers understood ${records.all - records.unread} of ${
        count(records.all, "line")
      }, and ${calls.all - calls.unread} of ${count(calls.all, "tool call")}`,
    ),
  ];
}
