/**
 * The entry point for listing records. Callers need not know which cache is used, or how it is
 * validated.
 */
import { canAccessOwner, type Context } from "../../home/context.ts";
import { GLOBAL, ownerPath } from "../../home/layout.ts";
import { statePath } from "../../home/state.ts";
import type { Locator } from "../../projects/glob_locator.ts";
import type { Environment } from "../../system/environment.ts";
import { exists, stampOf, statOf } from "../../system/files.ts";
import { loadFolder, type RecordFolder, recordFolderPath } from "./folder_cache.ts";
import { findMisplacedFiles } from "./list_files.ts";
import { visibilityTest } from "./personal.ts";
import {
  type DamagedFile,
  isGlobalId,
  type Kind,
  KINDS,
  type MemoryRecord,
  type RecordSummary,
} from "./record.ts";
import { loadShortlist, type Shortlist } from "./shortlist.ts";
import type { SupersededRecord } from "./superseded.ts";

export interface ListRequest {
  kinds?: readonly Kind[];
  /** Leaves out the global records, which a project otherwise sees beside its own. */
  ownOnly?: boolean;
  /** For hooks: detects added and removed records, but may miss an edit made by hand. */
  quick?: boolean;
  /**
   * Lists only the top-ranked open records and the records that match these paths. Implies `quick`.
   */
  bestFor?: string[];
  /** Lets `bestFor` skip stale records and follow renames. */
  locator?: Locator;
}

export interface Listing {
  records: RecordSummary[];
  damaged: DamagedFile[];
  /**
   * How many open records `bestFor` left out. `complete` means that all of those are stale or
   * duplicates.
   */
  unlisted: { owner: string; kind: Kind; amount: number; complete?: boolean }[];
  /** Set when time ran out before every file was read. */
  partial: boolean;
}

export function ownersWithRecords(env: Environment, owners: string[]): string[] {
  return [...new Set(owners)].filter((owner) => exists(ownerPath(env, owner, "records")));
}

/**
 * Returns the owners whose records show in a project: the project, and the global owner if the
 * caller has access.
 */
export function visibleOwners(context: Context, project: string): string[] {
  return project !== GLOBAL && canAccessOwner(context, GLOBAL) ? [project, GLOBAL] : [project];
}

export function hasVisibleRecords(env: Environment, project: string): boolean {
  return ownersWithRecords(env, [project, GLOBAL]).length > 0;
}

/** When a record of a kind was last added or removed. Undefined if the owner never had one. */
export function recordsChangedAt(env: Environment, owner: string, kind: Kind): number | undefined {
  return statOf(recordFolderPath(env, owner, kind))?.mtime?.getTime();
}

/**
 * The records that a project sees. Kinds are read in the order given, for as long as there is time.
 */
export async function listRecords(
  context: Context,
  project: string,
  { kinds = KINDS, ownOnly, quick, bestFor, locator }: ListRequest = {},
): Promise<Listing> {
  const owners = ownersWithRecords(
    context.env,
    ownOnly ? [project] : visibleOwners(context, project),
  );
  const folders: (Pick<RecordFolder, "owner" | "kind" | "records" | "partial"> & {
    damaged?: DamagedFile[];
    unlisted?: number;
    complete?: boolean;
  })[] = [];
  for (const kind of kinds) {
    for (const owner of owners) {
      const folder = bestFor
        ? await loadShortlist(context, owner, kind, bestFor, locator)
        : await loadFolder(context, owner, kind, quick ? "folders" : "files");
      if (folder) folders.push(folder);
    }
  }
  const misplaced = quick || bestFor
    ? []
    : owners.flatMap((owner) => findMisplacedFiles(ownerPath(context.env, owner, "records")));
  return {
    records: folders.flatMap(({ records }) => records).filter(visibilityTest(context)),
    damaged: [...folders.flatMap(({ damaged = [] }) => damaged), ...misplaced],
    unlisted: folders.flatMap(({ owner, kind, unlisted: amount, complete }) =>
      amount ? { owner, kind, amount, complete } : []
    ),
    partial: folders.some(({ partial }) => partial),
  };
}

/**
 * Lists a project's open traps, global traps included, that have command patterns. Uses the
 * shortlist cache.
 */
export async function listCommandTraps(
  context: Context,
  project: string,
): Promise<RecordSummary[]> {
  const traps: RecordSummary[] = [];
  for (const owner of ownersWithRecords(context.env, visibleOwners(context, project))) {
    traps.push(...(await loadShortlist(context, owner, "trap", []))?.withCommands ?? []);
  }
  return traps.filter(visibilityTest(context));
}

/** Lists a project's records that were superseded on a branch. Uses the shortlist cache. */
export async function listSuperseded(
  context: Context,
  project: string,
  kinds: readonly Kind[] = KINDS,
): Promise<SupersededRecord[]> {
  const records: SupersededRecord[] = [];
  for (const kind of kinds) {
    records.push(...(await loadShortlist(context, project, kind, []))?.superseded ?? []);
  }
  return records.filter(visibilityTest(context));
}

/**
 * Makes a function that returns the id of the other record in a record's unresolved conflict, if
 * any.
 */
export function conflictPartnerFinder(
  context: Context,
  project: string,
): (record: Pick<MemoryRecord, "id" | "kind">) => Promise<string | undefined> {
  const shortlists = new Map<string, Shortlist | undefined>();
  return async ({ id, kind }) => {
    const owner = isGlobalId(id) ? GLOBAL : project;
    const name = `${owner}/${kind}`;
    if (!shortlists.has(name)) shortlists.set(name, await loadShortlist(context, owner, kind, []));
    return shortlists.get(name)?.conflictPairs.find(([candidateId]) => candidateId === id)?.[1];
  };
}

/** One owner's records of one kind, with the values by which a derived cache is validated. */
export interface RecordGroup extends Pick<RecordFolder, "owner" | "kind" | "records" | "version"> {
  /** Equals `groupStamp` while the records are current, as far as a quick listing can tell. */
  stamp: string;
}

const stampOfSummaries = (env: Environment, owner: string, kind: Kind): string =>
  stampOf(statOf(statePath(env, "summaries", owner, kind)));

/**
 * Returns a stamp that changes when a record is added or removed, or when a full listing has found
 * an edit. Returns undefined if the group has no folder.
 */
export function groupStamp(env: Environment, owner: string, kind: Kind): string | undefined {
  const info = statOf(recordFolderPath(env, owner, kind));
  return info && `${stampOf(info)} ${stampOfSummaries(env, owner, kind)}`;
}

/** Lists a group's records, including the records that only other people may see. */
export async function listGroup(
  context: Context,
  owner: string,
  kind: Kind,
  { quick }: Pick<ListRequest, "quick">,
): Promise<RecordGroup> {
  const folder = await loadFolder(context, owner, kind, quick ? "folders" : "files");
  return { ...folder, stamp: `${folder.stamp} ${stampOfSummaries(context.env, owner, kind)}` };
}
