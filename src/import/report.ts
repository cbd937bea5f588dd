/** Builds the report of an import from the outcome of each session and file. */
import type { LeftOutReason, LeftOutTurns } from "../capture/consent.ts";
import type { DayCounts } from "../capture/coverage.ts";
import { type Drift, type HostCoverage, summariseCoverage } from "../capture/drift.ts";
import type { Project } from "../projects/projects.ts";
import type { ProjectEvidence } from "./choose_project.ts";
import type { HostMemoryImport, HostMemoryTotals } from "./host_memory/import_all.ts";

/**
 * What happened to a session: new data was stored ("read"), it was already stored ("known"), it was
 * skipped on purpose ("ignored"), or it could not be parsed ("notUnderstood").
 */
export type ImportOutcome = "read" | "known" | "ignored" | "notUnderstood";

/** The result of importing one session, or of a file that contained no session. */
export interface ImportResult {
  host: string;
  path: string;
  /** The session's name in the vault. */
  session?: string;
  outcome: ImportOutcome;
  reason?: string;
  /** How many entries are new. */
  added?: number;
  /** How many stored outcomes, prompts or whole sessions were corrected. */
  corrected?: number;
  /** How many lines or rows could not be read, and were skipped. */
  unreadable?: number;
  /** How many turns the user's settings excluded, by reason. */
  leftOut?: LeftOutTurns;
  /** Daily counts of how much of the session was understood, including in earlier reads. */
  days?: DayCounts[];
  project?: Pick<Project, "id" | "name">;
  /** The evidence by which the project was chosen. */
  by?: ProjectEvidence;
}

/** One host's number of sessions for each outcome. */
export type HostTotals = Record<ImportOutcome, number> & {
  host: string;
  /** The sum of the four outcomes. */
  found: number;
  reasons: { outcome: ImportOutcome; reason: string; count: number }[];
};

export interface ImportReport {
  dryRun: boolean;
  /** How many files were read. */
  files: number;
  /** How many sessions gained entries. */
  sessions: number;
  /** How many entries were added. */
  entries: number;
  /** How many records were added or changed from Markdown notes and hosts' own memory. */
  records: number;
  /** What became of the facts in each host's own memory. */
  hostMemory: HostMemoryTotals[];
  /** How many items that an earlier release had stored wrongly were corrected. */
  corrected: number;
  projects: string[];
  errors: { path: string; message: string }[];
  /** Sessions that were read except for some lines or rows, which are damaged or too long. */
  incomplete: { path: string; session: string; unreadable: number }[];
  /** For each reason, how many turns the user's settings excluded, and from how many sessions. */
  leftOut: { reason: LeftOutReason; turns: number; sessions: number }[];
  hosts: HostTotals[];
  /** How much of each host's sessions was understood. */
  coverage: HostCoverage[];
  /** Warnings for hosts whose share of unrecognised data is high, or has risen sharply. */
  drift: Drift[];
  /** The project that each session with new entries was assigned to. */
  filed: {
    host: string;
    session: string;
    path: string;
    project: string;
    name: string;
    by?: ProjectEvidence;
  }[];
}

/** The host id in the report for a file that no host's reader recognises. */
export const UNKNOWN_HOST = "unknown";

/** From worst to best. */
const OUTCOME_RANKING: ImportOutcome[] = ["ignored", "known", "read"];

/** Keeps one result for a session that was found in two stores: the one with the better outcome. */
function deduplicate(results: ImportResult[]): ImportResult[] {
  const sessions = new Map<string | ImportResult, ImportResult>();
  for (const result of results) {
    const key = result.project ? `${result.project.id} ${result.session}` : result;
    const other = sessions.get(key);
    const isBetter = !other ||
      OUTCOME_RANKING.indexOf(result.outcome) > OUTCOME_RANKING.indexOf(other.outcome);
    if (isBetter) sessions.set(key, result);
  }
  return [...sessions.values()];
}

function totalsByHost(results: ImportResult[]): HostTotals[] {
  const hosts = new Map<string, HostTotals>();
  const reasons = new Map<string, HostTotals["reasons"][number]>();
  for (const { host, outcome, reason, path } of results) {
    const hostTotals = hosts.get(host) ??
      { host, found: 0, read: 0, known: 0, ignored: 0, notUnderstood: 0, reasons: [] };
    hosts.set(host, hostTotals);
    hostTotals.found++;
    hostTotals[outcome]++;
    if (!reason) continue;
    // Remove the path from the reason, so that the same reason for different files is counted
    // together.
    const genericReason = reason.replaceAll(`"${path}"`, "it").replaceAll(path, "it");
    const key = `${host} ${outcome} ${genericReason}`;
    const tally = reasons.get(key) ?? { outcome, reason: genericReason, count: 0 };
    if (tally.count++ === 0) hostTotals.reasons.push(tally);
    reasons.set(key, tally);
  }
  return [...hosts.values()].sort((a, b) => a.host.localeCompare(b.host));
}

function countLeftOutTurns(results: ImportResult[]): ImportReport["leftOut"] {
  return (["off", "hooksOff", "ignored", "metadata"] as const).flatMap((reason) => {
    const counts = results.flatMap(({ leftOut }) => leftOut?.[reason] ?? []);
    const turns = counts.reduce((sum, count) => sum + count, 0);
    return turns > 0 ? { reason, turns, sessions: counts.length } : [];
  });
}

export function buildImportReport(
  allResults: ImportResult[],
  { totals: hostMemory, problems }: HostMemoryImport,
  totals: Pick<ImportReport, "dryRun" | "files" | "records">,
): ImportReport {
  const results = deduplicate(allResults);
  const filed = results.flatMap(({ host, session = "", path, outcome, project, by }) =>
    outcome === "read" && project
      ? { host, session, path, project: project.id, name: project.name, by }
      : []
  );
  return {
    ...totals,
    records: hostMemory.reduce((sum, { added, updated }) => sum + added + updated, totals.records),
    hostMemory,
    sessions: filed.length,
    entries: allResults.reduce((sum, { added = 0 }) => sum + added, 0),
    corrected: allResults.reduce((sum, { corrected = 0 }) => sum + corrected, 0),
    projects: [...new Set(filed.map(({ project }) => project))],
    errors: results.filter(({ outcome }) => outcome === "notUnderstood")
      .map(({ path, session, reason = "" }) => ({
        path,
        message: session ? `${session}: ${reason}` : reason,
      })).concat(problems),
    incomplete: allResults.flatMap(({ path, session = "", unreadable }) =>
      unreadable ? { path, session, unreadable } : []
    ),
    leftOut: countLeftOutTurns(results),
    hosts: totalsByHost(results),
    ...summariseCoverage(
      allResults.map(({ host, path, session = path, days = [] }) => ({ host, session, days })),
    ),
    filed,
  };
}
