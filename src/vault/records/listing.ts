/** Listing records: the one way in. Which cache answers, and how it is kept fresh, is private. */
import { type Context, reaches } from "../../home/context.ts";
import { GLOBAL, ownerPath } from "../../home/layout.ts";
import type { Locator } from "../../projects/locator.ts";
import type { Environment } from "../../system/environment.ts";
import { exists, stampOf, statOf, UNSETTLED } from "../../system/files.ts";
import { type Folder, folderPath, loadFolder } from "./folder_cache.ts";
import { misplacedIn } from "./names.ts";
import { visibilityTest } from "./personal.ts";
import {
  type Damage,
  isGlobalId,
  type Kind,
  KINDS,
  type MemoryRecord,
  type RecordSummary,
} from "./record.ts";
import { loadShortlist, type Shortlist } from "./shortlist.ts";

export interface ListRequest {
  kinds?: readonly Kind[];
  /** Leaves out the global records, which a project otherwise sees beside its own. */
  ownOnly?: boolean;
  /** For hooks: it notices added and removed records, but may miss an edit made by hand. */
  quick?: boolean;
  /** Only the best open records, and those that concern these paths. It is quick too. */
  bestFor?: string[];
  /** Lets `bestFor` pass over stale records, and follow renames. */
  locator?: Locator;
}

export interface Listing {
  records: RecordSummary[];
  damaged: Damage[];
  /** How many open records `bestFor` left out. `complete` says that all are stale or copies. */
  unlisted: { owner: string; kind: Kind; amount: number; complete?: boolean }[];
  /** Set when time ran out before every file was read. */
  partial: boolean;
}

function ownersWithRecords(env: Environment, owners: string[]): string[] {
  return [...new Set(owners)].filter((owner) => exists(ownerPath(env, owner, "records")));
}

/** Whose records show in a project: its own, and the global ones for whoever may see those. */
export function ownersSeen(context: Context, project: string): string[] {
  return project !== GLOBAL && reaches(context, GLOBAL) ? [project, GLOBAL] : [project];
}

export function seesRecords(env: Environment, project: string): boolean {
  return ownersWithRecords(env, [project, GLOBAL]).length > 0;
}

/** When a record of a kind was last added or removed. Undefined if the owner never had one. */
export function recordsChangedAt(env: Environment, owner: string, kind: Kind): number | undefined {
  return statOf(folderPath(env, owner, kind))?.mtime?.getTime();
}

/** The records that a project sees. Kinds are read in the order given, for as long as there is time. */
export async function listRecords(
  context: Context,
  project: string,
  { kinds = KINDS, ownOnly, quick, bestFor, locator }: ListRequest = {},
): Promise<Listing> {
  const owners = ownersWithRecords(context.env, ownOnly ? [project] : ownersSeen(context, project));
  const folders: (Pick<Folder, "owner" | "kind" | "records" | "partial"> & {
    damaged?: Damage[];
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
    : owners.flatMap((owner) => misplacedIn(ownerPath(context.env, owner, "records")));
  return {
    records: folders.flatMap(({ records }) => records).filter(visibilityTest(context)),
    damaged: [...folders.flatMap(({ damaged = [] }) => damaged), ...misplaced],
    unlisted: folders.flatMap(({ owner, kind, unlisted: amount, complete }) =>
      amount ? { owner, kind, amount, complete } : []
    ),
    partial: folders.some(({ partial }) => partial),
  };
}

/** The open traps that a project sees and that are tied to a command. It is as quick as `bestFor`. */
export async function listCommandTraps(
  context: Context,
  project: string,
): Promise<RecordSummary[]> {
  const traps: RecordSummary[] = [];
  for (const owner of ownersWithRecords(context.env, ownersSeen(context, project))) {
    traps.push(...(await loadShortlist(context, owner, "trap", []))?.withCommands ?? []);
  }
  return traps.filter(visibilityTest(context));
}

/** Makes a function that gives the id of a record's other version, while their conflict is open. */
export function rivalFinder(
  context: Context,
  project: string,
): (record: Pick<MemoryRecord, "id" | "kind">) => Promise<string | undefined> {
  const lists = new Map<string, Shortlist | undefined>();
  return async ({ id, kind }) => {
    const owner = isGlobalId(id) ? GLOBAL : project;
    const name = groupName(owner, kind);
    if (!lists.has(name)) lists.set(name, await loadShortlist(context, owner, kind, []));
    return lists.get(name)?.rivals.find(([own]) => own === id)?.[1];
  };
}

/** One owner's records of one kind, under a name and a version that something derived can keep. */
export interface RecordGroup {
  name: string;
  version: string;
  records: RecordSummary[];
}

export const groupName = (owner: string, kind: Kind): string => `${owner}/${kind}`;

/** The groups that a project sees and that are no longer at the version in `seen`. */
export async function* changedGroups(
  context: Context,
  project: string,
  seen: Map<string, string>,
  { quick }: Pick<ListRequest, "quick">,
): AsyncGenerator<RecordGroup> {
  const present = ownersWithRecords(context.env, [project, GLOBAL]);
  for (const owner of new Set([project, GLOBAL])) {
    for (const kind of KINDS) {
      const name = groupName(owner, kind);
      const known = seen.get(name) ?? " ";
      const info = present.includes(owner)
        ? statOf(folderPath(context.env, owner, kind))
        : undefined;
      if ((quick || !info) && known.startsWith(`${stampOf(info)} `)) continue;
      const folder = await loadFolder(context, owner, kind, quick ? "folders" : "files");
      const version = `${folder.stamp} ${folder.version}`;
      if (version !== known || folder.partial || folder.stamp === UNSETTLED) {
        yield { name, version, records: folder.records };
      }
    }
  }
}
