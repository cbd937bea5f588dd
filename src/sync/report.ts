/** What a sync did, as a person or a program is told. */
import { basename } from "pathe";
import { GLOBAL } from "../home/layout.ts";
import type { Environment } from "../system/environment.ts";
import { isFields } from "../system/json.ts";
import { readRecords } from "../vault/records/files.ts";
import { stops } from "../vault/records/record.ts";
import { classify, splitOwner, type VaultFile } from "./merge/files.ts";
import type { LeftBehind } from "./merge/vault.ts";
import type { FileChange, Outcome } from "./merge/outcome.ts";

/** A record that came in and reaches every brief, or can refuse a command. */
export interface Notable {
  id: string;
  scope: string;
  title: string;
  severity: string;
  stop?: true;
  author?: string;
}

export interface SyncReport {
  peer: string;
  dryRun: boolean;
  /** The projects that it is limited to. Absent for the whole vault. */
  projects?: string[];
  incoming: FileChange[];
  outgoing: FileChange[];
  /** The second copies of records that both sides had changed. */
  conflicts: string[];
  notable: Notable[];
  /** The records whose files had gone from here, and came back. */
  restored: { id: string; scope: string }[];
  /** Files that cannot travel, and the side that each is on. */
  leftBehind: (LeftBehind & { side: "here" | "there" })[];
  /** The other side's projects that took no part. */
  others: string[];
  /** How much left of each kind of record, and of sessions, logs and purges. */
  sent: Record<string, number>;
  /** How many personal records stayed here. */
  personal: number;
  /** The projects whose sessions stayed here although `syncSessions` is on. */
  sessionsKept: string[];
  /** Set when the other side's git history held erased text: it was dropped, or why it was not. */
  history?: "rewritten" | { refused: string };
}

function recordsAt(paths: string[]): Extract<VaultFile, { type: "record" }>[] {
  return paths.flatMap((whole) => {
    const [owner = "", path = ""] = splitOwner(whole) ?? [];
    const file = classify(owner, path);
    return file?.type === "record" ? file : [];
  });
}

/** Each file once, with what became of it in all. */
export function netChanges(changes: FileChange[]): FileChange[] {
  const existed = new Map(
    changes.toReversed().map(({ path, change }) => [path, change !== "added"]),
  );
  const remains = new Map(changes.map(({ path, change }) => [path, change !== "deleted"]));
  return [...remains.keys()].sort().filter((path) => existed.get(path) || remains.get(path))
    .map((path) => ({
      path,
      change: !existed.get(path) ? "added" : remains.get(path) ? "changed" : "deleted",
    }));
}

async function notableAmong(env: Environment, changes: FileChange[]): Promise<Notable[]> {
  const notable: Notable[] = [];
  for (const { address } of recordsAt(changes.map(({ path }) => path))) {
    for (const record of await readRecords(env, [address])) {
      const { id, title, severity, author } = record;
      const stop = stops(record) || undefined;
      if (address.owner === GLOBAL || severity === "critical" || stop) {
        notable.push({ id, scope: address.owner, title, severity, stop, author });
      }
    }
  }
  return notable;
}

function countByKind(outgoing: FileChange[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { path: whole, change } of outgoing) {
    const file = classify(...splitOwner(whole) ?? ["", ""]);
    if (!file || change === "deleted" || file.type === "lineage" || file.type === "project") {
      continue;
    }
    const kind = file.type === "record"
      ? file.address.kind
      : file.type.replace("tombstone", "purge");
    counts[kind] = (counts[kind] ?? 0) + 1;
  }
  return counts;
}

export async function reportOn(
  env: Environment,
  { peer, dryRun }: Pick<SyncReport, "peer" | "dryRun">,
  here: Outcome,
  there: Outcome,
  outgoing = netChanges(there.changes),
): Promise<SyncReport> {
  const incoming = netChanges(here.changes);
  const named = (
    side: "here" | "there",
    { leftBehind }: Outcome,
  ): SyncReport["leftBehind"] => [
    ...new Map(leftBehind.map((file) => [file.path, { ...file, side }])).values(),
  ];
  return {
    peer,
    dryRun,
    incoming,
    outgoing,
    conflicts: [...new Set([...here.conflicts, ...there.conflicts].map((path) => basename(path)))],
    notable: dryRun ? [] : await notableAmong(env, incoming),
    restored: recordsAt(here.restored).map(({ id, address }) => ({ id, scope: address.owner })),
    leftBehind: [...named("here", here), ...named("there", there)],
    others: [],
    sent: countByKind(outgoing),
    personal: Object.values(here.personal).flat().length,
    sessionsKept: [],
  };
}

/** Several reports as one. */
export function joinReports(reports: SyncReport[]): SyncReport {
  const all = <T>(part: (report: SyncReport) => T[]): T[] => reports.flatMap(part);
  return {
    peer: [...new Set(reports.map(({ peer }) => peer))].join(", "),
    dryRun: reports.some(({ dryRun }) => dryRun),
    projects: reports.length > 0 && reports.every(({ projects }) => projects)
      ? all(({ projects = [] }) => projects)
      : undefined,
    incoming: all(({ incoming }) => incoming),
    outgoing: all(({ outgoing }) => outgoing),
    conflicts: all(({ conflicts }) => conflicts),
    notable: all(({ notable }) => notable),
    restored: all(({ restored }) => restored),
    leftBehind: all(({ leftBehind }) => leftBehind),
    others: all(({ others }) => others),
    sent: countByKind(all(({ outgoing }) => outgoing)),
    personal: reports.reduce((sum, { personal }) => sum + personal, 0),
    sessionsKept: all(({ sessionsKept }) => sessionsKept),
    history: reports.find(({ history }) => isFields(history))?.history ??
      reports.find(({ history }) => history)?.history,
  };
}
