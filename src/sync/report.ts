/** Builds the report of what a sync did, for text and JSON output. */
import { basename } from "pathe";
import { GLOBAL, ownerFolder } from "../home/layout.ts";
import type { Environment } from "../system/environment.ts";
import { isFields } from "../system/json.ts";
import { isNamedAfterTitle, originalsOf } from "../vault/records/conflicts.ts";
import { readRecords } from "../vault/records/files.ts";
import { stopsCommand } from "../vault/records/record.ts";
import { hashedRecordKey } from "../vault/tombstones.ts";
import { classifyPath, splitOwner, tombstoneFile, type VaultFile } from "./merge/files.ts";
import type { LeftBehind } from "./merge/vault.ts";
import type { MergeOutcome, SyncedFileChange } from "./merge/outcome.ts";

/**
 * A received record that is global, critical or blocks a command, and so is named in the report.
 */
export interface NotableRecord {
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
  /** The projects that the sync was limited to. Absent for the whole vault. */
  projects?: string[];
  incoming: SyncedFileChange[];
  outgoing: SyncedFileChange[];
  /** The file names of the conflict copies made for records that both sides had changed. */
  conflicts: string[];
  /** The records that those conflict copies belong to. */
  inConflict: { id: string; scope: string }[];
  /** The paths of all the conflict copies that were sent or received. */
  conflictCopies: string[];
  notable: NotableRecord[];
  /** The records whose files were missing here, and were restored from the other side. */
  restored: { id: string; scope: string }[];
  /** Files that could not be synced, and the side that each is on. */
  leftBehind: (LeftBehind & { side: "here" | "there" })[];
  /** The other side's projects that were not synced. */
  others: string[];
  /** The remotes that are forgotten, because this peer replaces them. */
  replaced?: string[];
  /** How much was sent, by record kind and for sessions, logs and purges. */
  sent: Record<string, number>;
  /** How many personal records were not sent. */
  personal: number;
  /** The projects whose sessions were not sent, although `syncSessions` is on. */
  sessionsKept: string[];
  /**
   * The projects that were synced with this peer for the first time, and without their sessions in
   * either direction.
   */
  withoutSessions: string[];
  /**
   * Set when the other side's git history held erased text: either it was rewritten, or the peer
   * refused.
   */
  history?: "rewritten" | { refused: string };
}

function recordsAt(paths: string[]): Extract<VaultFile, { type: "record" }>[] {
  return paths.flatMap((vaultPath) => {
    const [owner = "", path = ""] = splitOwner(vaultPath) ?? [];
    const file = classifyPath(owner, path);
    return file?.type === "record" ? file : [];
  });
}

/**
 * Reduces a sequence of changes to one net change per file. A file added and then deleted is
 * omitted.
 */
export function netChanges(changes: SyncedFileChange[]): SyncedFileChange[] {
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

async function notableAmong(
  env: Environment,
  changes: SyncedFileChange[],
): Promise<NotableRecord[]> {
  const notable: NotableRecord[] = [];
  for (const { address } of recordsAt(changes.map(({ path }) => path))) {
    for (const record of await readRecords(env, [address])) {
      const { id, title, severity, author } = record;
      const stop = stopsCommand(record) || undefined;
      if (address.owner === GLOBAL || severity === "critical" || stop) {
        notable.push({ id, scope: address.owner, title, severity, stop, author });
      }
    }
  }
  return notable;
}

/**
 * Counts the records and sessions that these changes erase. A conflict copy that is erased together
 * with its record is part of the same purge.
 */
function countPurges(changes: SyncedFileChange[]): number {
  const paths = new Set(changes.map(({ path }) => path));
  const erased = changes.flatMap(({ path: vaultPath, change }) => {
    const [owner = "", path = ""] = splitOwner(vaultPath) ?? [];
    const file = change === "deleted" ? classifyPath(owner, path) : undefined;
    if (!file || !("id" in file)) return [];
    const tombstone = `${ownerFolder(owner)}/${tombstoneFile(hashedRecordKey(file.id))}`;
    return paths.has(tombstone) ? { owner, id: file.id } : [];
  });
  const names = new Set(erased.map(({ owner, id }) => `${owner} ${id}`));
  return erased.filter(({ owner, id }) =>
    !originalsOf(id).some((original) => names.has(`${owner} ${original}`))
  ).length;
}

/** Counts records by kind, and sessions, logs and purges. Sync's own files are not counted. */
export function countByKind(changes: SyncedFileChange[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { path, change } of changes) {
    const file = change === "deleted" ? undefined : classifyPath(...splitOwner(path) ?? ["", ""]);
    if (!file || !["record", "session", "log"].includes(file.type)) continue;
    const kind = file.type === "record" ? file.address.kind : file.type;
    counts[kind] = (counts[kind] ?? 0) + 1;
  }
  const purge = countPurges(changes);
  return purge > 0 ? { ...counts, purge } : counts;
}

/**
 * Returns the paths of the conflict copies that these changes add or edit. A file that is not on
 * this machine, as in a dry run, is judged by its name alone.
 */
async function conflictCopiesAmong(
  env: Environment,
  changes: SyncedFileChange[],
): Promise<string[]> {
  const paths = new Set<string>();
  for (const { path, change } of changes) {
    const [file] = change === "deleted" ? [] : recordsAt([path]);
    if (!file || originalsOf(file.id).length === 0) continue;
    const [record] = await readRecords(env, [file.address]);
    if (!record || !isNamedAfterTitle({ ...file.address, title: record.title })) paths.add(path);
  }
  return [...paths];
}

/** Returns the records that got these conflict copies, with the project ids of this machine. */
function recordsInConflict(
  copies: string[],
  incoming: SyncedFileChange[],
): SyncReport["inConflict"] {
  const received = copies.length > 0 ? recordsAt(incoming.map(({ path }) => path)) : [];
  const records = recordsAt(copies).map((copy) => {
    const sameId = received.filter(({ id }) => id === copy.id).map(({ address }) => address.owner);
    const { owner } = copy.address;
    return {
      id: originalsOf(copy.id)[0] ?? copy.id,
      scope: sameId.includes(owner) ? owner : sameId[0] ?? owner,
    };
  });
  return [...new Map(records.map((record) => [`${record.scope} ${record.id}`, record])).values()];
}

export async function buildSyncReport(
  env: Environment,
  { peer, dryRun }: Pick<SyncReport, "peer" | "dryRun">,
  here: MergeOutcome,
  there: MergeOutcome,
  outgoing = netChanges(there.changes),
): Promise<SyncReport> {
  const incoming = netChanges(here.changes);
  const copies = [...here.conflicts, ...there.conflicts];
  const leftBehindOn = (
    side: "here" | "there",
    { leftBehind }: MergeOutcome,
  ): SyncReport["leftBehind"] => [
    ...new Map(leftBehind.map((file) => [file.path, { ...file, side }])).values(),
  ];
  return {
    peer,
    dryRun,
    incoming,
    outgoing,
    conflicts: [...new Set(copies.map((path) => basename(path)))],
    inConflict: recordsInConflict(copies, incoming),
    conflictCopies: await conflictCopiesAmong(env, [...incoming, ...outgoing]),
    notable: dryRun ? [] : await notableAmong(env, incoming),
    restored: recordsAt(here.restored).map(({ id, address }) => ({ id, scope: address.owner })),
    leftBehind: [...leftBehindOn("here", here), ...leftBehindOn("there", there)],
    others: [],
    sent: countByKind(outgoing),
    personal: Object.values(here.personal).flat().length,
    sessionsKept: [],
    withoutSessions: [],
  };
}

/** Returns the projects that one side of a sync did not have before. */
export function projectsAddedBy({ incoming, outgoing }: SyncReport): string[] {
  return [...incoming, ...outgoing].flatMap(({ path: vaultPath, change }) => {
    const [owner = "", path = ""] = splitOwner(vaultPath) ?? [];
    return change === "added" && classifyPath(owner, path)?.type === "project" ? owner : [];
  });
}

/** Combines the reports of two syncs in a row with the same peer. */
export function joinRounds(first: SyncReport, second: SyncReport): SyncReport {
  const joined = joinReports([first, second]);
  const outgoing = netChanges(joined.outgoing);
  const { leftBehind, others, personal, sessionsKept } = second;
  return {
    ...joined,
    ...{ leftBehind, others, personal, sessionsKept },
    incoming: netChanges(joined.incoming),
    outgoing,
    sent: countByKind(outgoing),
  };
}

/** Combines the reports of several syncs into one. */
export function joinReports(reports: SyncReport[]): SyncReport {
  const all = <T>(part: (report: SyncReport) => T[]): T[] => reports.flatMap(part);
  return {
    peer: [...new Set(reports.map(({ peer }) => peer))].join(", "),
    dryRun: reports.some(({ dryRun }) => dryRun),
    projects: reports.length > 0 && reports.every(({ projects }) => projects)
      ? [...new Set(all(({ projects = [] }) => projects))]
      : undefined,
    incoming: all(({ incoming }) => incoming),
    outgoing: all(({ outgoing }) => outgoing),
    conflicts: all(({ conflicts }) => conflicts),
    inConflict: all(({ inConflict }) => inConflict),
    conflictCopies: all(({ conflictCopies }) => conflictCopies),
    replaced: reports.find(({ replaced }) => replaced)?.replaced,
    notable: all(({ notable }) => notable),
    restored: all(({ restored }) => restored),
    leftBehind: all(({ leftBehind }) => leftBehind),
    others: all(({ others }) => others),
    sent: countByKind(all(({ outgoing }) => outgoing)),
    personal: reports.reduce((sum, { personal }) => sum + personal, 0),
    sessionsKept: all(({ sessionsKept }) => sessionsKept),
    withoutSessions: all(({ withoutSessions }) => withoutSessions),
    history: reports.find(({ history }) => isFields(history))?.history ??
      reports.find(({ history }) => history)?.history,
  };
}
