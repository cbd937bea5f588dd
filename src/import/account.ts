/** What became of everything that an import found. */
import type { LeftOutReason, LeftOutTurns } from "../capture/consent.ts";
import type { DayCounts } from "../capture/coverage.ts";
import { type Drift, type HostCoverage, judgeCoverage } from "../capture/drift.ts";
import type { Project } from "../projects/projects.ts";
import type { Evidence } from "./filing.ts";

export type Outcome = "read" | "known" | "ignored" | "notUnderstood";

/** One session, or one file that gave none. */
export interface Finding {
  host: string;
  path: string;
  /** The session's name in the vault. */
  session?: string;
  outcome: Outcome;
  reason?: string;
  /** How many entries are new. */
  added?: number;
  /** How many outcomes, prompts or whole sessions were put right. */
  corrected?: number;
  /** How many of its lines or rows were passed over. */
  unreadable?: number;
  leftOut?: LeftOutTurns;
  /** How much of it was understood, also in earlier readings. */
  days?: DayCounts[];
  project?: Pick<Project, "id" | "name">;
  by?: Evidence;
}

export type HostAccount = Record<Outcome, number> & {
  host: string;
  /** The sum of the four outcomes. */
  found: number;
  reasons: { outcome: Outcome; reason: string; count: number }[];
};

export interface ImportReport {
  dryRun: boolean;
  files: number;
  /** The sessions that gained entries, and how many they gained. */
  sessions: number;
  entries: number;
  records: number;
  /** How many things that an earlier release had stored wrongly were put right. */
  corrected: number;
  projects: string[];
  errors: { path: string; message: string }[];
  /** Sessions that were read but for some lines or rows, which are damaged or too long. */
  incomplete: { path: string; session: string; unreadable: number }[];
  /** The turns that the user's settings kept out, and how many sessions have some. */
  leftOut: { reason: LeftOutReason; turns: number; sessions: number }[];
  hosts: HostAccount[];
  /** How much of each host's sessions was understood. */
  coverage: HostCoverage[];
  /** Where the share that was not understood is high, or has jumped. */
  drift: Drift[];
  /** Where each session that gained entries went. */
  filed: {
    host: string;
    session: string;
    path: string;
    project: string;
    name: string;
    by?: Evidence;
  }[];
}

/** Stands for the host of a file that no reader knows. */
export const NO_HOST = "unknown";

const STRENGTH: Outcome[] = ["ignored", "known", "read"];

/** A session that lies in two stores is one, and counts by the better of its outcomes. */
function merged(findings: Finding[]): Finding[] {
  const sessions = new Map<string | Finding, Finding>();
  for (const finding of findings) {
    const key = finding.project ? `${finding.project.id} ${finding.session}` : finding;
    const other = sessions.get(key);
    const isBetter = !other || STRENGTH.indexOf(finding.outcome) > STRENGTH.indexOf(other.outcome);
    if (isBetter) sessions.set(key, finding);
  }
  return [...sessions.values()];
}

function byHost(findings: Finding[]): HostAccount[] {
  const hosts = new Map<string, HostAccount>();
  const reasons = new Map<string, HostAccount["reasons"][number]>();
  for (const { host, outcome, reason, path } of findings) {
    const account = hosts.get(host) ??
      { host, found: 0, read: 0, known: 0, ignored: 0, notUnderstood: 0, reasons: [] };
    hosts.set(host, account);
    account.found++;
    account[outcome]++;
    if (!reason) continue;
    const general = reason.replaceAll(`"${path}"`, "it").replaceAll(path, "it");
    const key = `${host} ${outcome} ${general}`;
    const tally = reasons.get(key) ?? { outcome, reason: general, count: 0 };
    if (tally.count++ === 0) account.reasons.push(tally);
    reasons.set(key, tally);
  }
  return [...hosts.values()].sort((a, b) => a.host.localeCompare(b.host));
}

function leftOutOf(findings: Finding[]): ImportReport["leftOut"] {
  return (["off", "hooksOff", "ignored", "metadata"] as const).flatMap((reason) => {
    const counts = findings.flatMap(({ leftOut }) => leftOut?.[reason] ?? []);
    const turns = counts.reduce((sum, count) => sum + count, 0);
    return turns > 0 ? { reason, turns, sessions: counts.length } : [];
  });
}

export function reportOf(
  all: Finding[],
  totals: Pick<ImportReport, "dryRun" | "files" | "records">,
): ImportReport {
  const findings = merged(all);
  const filed = findings.flatMap(({ host, session = "", path, outcome, project, by }) =>
    outcome === "read" && project
      ? { host, session, path, project: project.id, name: project.name, by }
      : []
  );
  return {
    ...totals,
    sessions: filed.length,
    entries: all.reduce((sum, { added = 0 }) => sum + added, 0),
    corrected: all.reduce((sum, { corrected = 0 }) => sum + corrected, 0),
    projects: [...new Set(filed.map(({ project }) => project))],
    errors: findings.filter(({ outcome }) => outcome === "notUnderstood")
      .map(({ path, session, reason = "" }) => ({
        path,
        message: session ? `${session}: ${reason}` : reason,
      })),
    incomplete: all.flatMap(({ path, session = "", unreadable }) =>
      unreadable ? { path, session, unreadable } : []
    ),
    leftOut: leftOutOf(findings),
    hosts: byHost(findings),
    ...judgeCoverage(
      all.map(({ host, path, session = path, days = [] }) => ({ host, session, days })),
    ),
    filed,
  };
}
