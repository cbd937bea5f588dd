/**
 * Records the files in which an import recognised nothing. They have no cursor, so `doctor` learns
 * of them from a state file for each host.
 */
import { type DayCounts, emptyDay, validDayCounts } from "../capture/coverage.ts";
import { READER_VERSION } from "../capture/cursor.ts";
import type { SessionCounts } from "../capture/drift.ts";
import type { Context } from "../home/context.ts";
import { listState, statePath } from "../home/state.ts";
import type { HookHost } from "../hosts/host.ts";
import type { CoverageCounts } from "../hosts/shared/transcripts/turns.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { modifiedAt, readState, removeFile, stampOf, statOf, writeState } from "../system/files.ts";
import { asFields, asList, asText, type Fields } from "../system/json.ts";
import type { ImportResult } from "./report.ts";

/** Returns the coverage counts for a file, or a session in a store, that gave no entries. */
export function unrecognisedDays(
  { config }: Context,
  path: string,
  records: CoverageCounts | undefined,
): DayCounts[] | undefined {
  // The session's folder and time may be unknown, so any restriction on capture could apply to it.
  if (!records?.unread || config.history.periods.length > 0) return undefined;
  return [{ ...emptyDay(modifiedAt(statOf(path))), records }];
}

/**
 * Replaces each host's list of unrecognised files. Call it only after reading all the host's files.
 */
export function saveUnrecognised(
  env: Environment,
  hosts: readonly HookHost[],
  results: ImportResult[],
): void {
  for (const { id } of hosts) {
    const files = results
      .filter(({ host, project, days }) => host === id && !project && days)
      .map(({ path, session, days }) => ({ path, session, stamp: stampOf(statOf(path)), days }));
    const stateFile = statePath(env, "unrecognised", id);
    attempt(() =>
      files.length > 0
        ? writeState(stateFile, { reader: READER_VERSION, files })
        : removeFile(stateFile)
    );
  }
}

/**
 * Lists the recorded files that are still unrecognised: neither the file nor the readers have
 * changed.
 */
export function listUnrecognised(env: Environment): SessionCounts[] {
  return listState(env, "unrecognised").flatMap(({ path: stateFile, parts: [host = ""] }) => {
    const { reader, files } = readState<Fields>(stateFile) ?? {};
    return asList(reader === READER_VERSION && files).map(asFields).flatMap((file) => {
      const path = asText(file.path);
      const isUnchanged = attempt(() => stampOf(statOf(path)) === file.stamp);
      return isUnchanged
        ? { host, session: asText(file.session) || path, days: validDayCounts(file) }
        : [];
    });
  });
}
