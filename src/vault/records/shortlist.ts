/**
 * A shortlist is what a hook needs of a record folder: the top-ranked records, and the path globs
 * of the others. It has its own cache, so that a hook's work hardly grows with the number of
 * records.
 */
import { type DerivedCache, derivedCache } from "../../home/cache/derived.ts";
import { watchForErasure } from "../../home/cache/erasure.ts";
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { statePath } from "../../home/state.ts";
import { type Locator, withFormerGlobs } from "../../projects/glob_locator.ts";
import { isPast } from "../../system/deadline.ts";
import { settledStamp, stampOf, statOf, UNSETTLED } from "../../system/files.ts";
import { itemsMatchingFiles, literalPrefixOf, toNfc } from "../../text/globs.ts";
import { openConflicts } from "./conflicts.ts";
import { readRecord, recordPath } from "./files.ts";
import { loadFolder, type RecordFolder, recordFolderPath, summaryOf } from "./folder_cache.ts";
import {
  isHostsNote,
  isOpen,
  isPersonal,
  type Kind,
  protectedFirst,
  recordId,
  type RecordSummary,
  SEVERITIES,
} from "./record.ts";
import { isOnBranch } from "./saved_on.ts";
import { NEWEST_PER_KIND, recordSelector } from "./select_records.ts";
import { withCurrentPaths } from "./stale.ts";
import { supersededOnBranches, type SupersededRecord } from "./superseded.ts";

export interface Shortlist extends Pick<RecordFolder, "owner" | "kind" | "records" | "partial"> {
  /** How many more open records the folder has. */
  unlisted: number;
  /** On a server: how many of those are personal, by person. The server's own user is "". */
  unlistedPersonal: [person: string, amount: number][];
  /** Set when all the unlisted records are stale or duplicates. */
  complete: boolean;
  /**
   * The comma-separated slugs of the listed records that were stale. A change rebuilds the
   * shortlist.
   */
  staleSlugs: string;
  /** One line per glob of the unlisted records: `<folder before any wildcard>\t<slug>\t<glob>`. */
  unlistedGlobs: string;
  /** Every open record that has command patterns, however low it ranks. */
  withCommands: RecordSummary[];
  superseded: SupersededRecord[];
  /** For each record in an unresolved conflict, the id of the other record. */
  conflictPairs: [id: string, rival: string][];
}

const MAX_LISTED = 32;
/** A file up to this size is cheaper to store in the shortlist than to open for each brief. */
const SMALL_FILE_BYTES = 1500;

async function withFullRecords(
  { env, deadline }: Context,
  records: RecordSummary[],
): Promise<RecordSummary[]> {
  const filled: RecordSummary[] = [];
  for (const summary of records.slice(0, MAX_LISTED + NEWEST_PER_KIND)) {
    const info = isPast(deadline) ? undefined : statOf(recordPath(env, summary));
    const whole = info && info.size <= SMALL_FILE_BYTES && stampOf(info) === summary.stamp
      ? await readRecord(env, summary, info).catch(() => undefined)
      : undefined;
    filled.push({ ...summary, whole });
  }
  return [...filled, ...records.slice(filled.length)];
}

async function staleSlugs(records: RecordSummary[], locator: Locator | undefined): Promise<string> {
  const located = locator ? await withCurrentPaths(records, locator) : [];
  return located.filter(({ stale }) => stale).map(({ slug }) => slug).join();
}

async function buildShortlist(
  context: Context,
  { owner, kind, records, partial }: RecordFolder,
  locator: Locator | undefined,
): Promise<Shortlist> {
  const severityRank = ({ severity }: RecordSummary): number => SEVERITIES.indexOf(severity);
  const newest = records.filter(({ status }) => isOpen(status)).sort((a, b) =>
    b.updated - a.updated
  );
  const open = newest.toSorted((a, b) =>
    severityRank(b) - severityRank(a) || protectedFirst(a, b) ||
    Number(isHostsNote(a)) - Number(isHostsNote(b))
  );
  // Facts appear in a brief only when they are relevant, so none is listed by rank.
  const amount = kind === "fact"
    ? 0
    : Math.max(MAX_LISTED, open.findLastIndex(({ severity }) => severity === "critical") + 1);
  const { take, stale } = recordSelector(locator, true);
  const best = await take(open, amount);
  const groups = [...best, ...await take(newest, Math.min(amount, NEWEST_PER_KIND))];
  // If the best copy is from an unmerged branch, readers get an earlier copy in its place.
  const copies = groups.flatMap(({ best, others }) =>
    isOnBranch(best.savedOn) ? others.toSorted((a, b) => a.updated - b.updated).slice(0, 2) : []
  );
  const slugs = new Set(
    [...groups.map(({ best }) => best), ...copies, ...stale.slice(0, MAX_LISTED)].map(({ slug }) =>
      slug
    ),
  );
  const listed = open.filter(({ slug }) => slugs.has(slug));
  const rest = open.filter(({ slug }) => !slugs.has(slug));
  const paths = rest.flatMap(({ slug, paths }) =>
    paths.map((glob) => `\n${toNfc(literalPrefixOf(glob)).replace(/[^/]*$/, "")}\t${slug}\t${glob}`)
  );
  return {
    owner,
    kind,
    partial,
    records: await withFullRecords(context, listed),
    unlisted: rest.length,
    unlistedPersonal: [
      ...Map.groupBy(rest.filter(isPersonal), ({ visitor = "" }) => visitor.toLowerCase()),
    ]
      .map(([person, { length }]) => [person, length]),
    complete: best.length < amount,
    staleSlugs: await staleSlugs(listed, locator),
    unlistedGlobs: paths.join(""),
    withCommands: records.filter(({ status, commands }) => isOpen(status) && commands?.length),
    superseded: supersededOnBranches(records),
    conflictPairs: openConflicts(records).flatMap((
      { original, copy },
    ): Shortlist["conflictPairs"] => [
      [recordId(original), recordId(copy)],
      [recordId(copy), recordId(original)],
    ]),
  };
}

/**
 * Reads the unlisted records that match one of `paths`. Only globs that start in a path's folders
 * are tested.
 */
async function unlistedMatching(
  { env }: Context,
  list: Shortlist,
  paths: string[],
): Promise<RecordSummary[]> {
  const folders = new Set(
    paths.map(toNfc).flatMap((path) => [
      "",
      ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1)),
    ]),
  );
  const candidates = [...folders].flatMap((folder) =>
    list.unlistedGlobs.split(`\n${folder}\t`).slice(1)
  )
    .map((rest) => {
      const [slug = "", glob = ""] = rest.split(/[\t\n]/, 2);
      return { slug, paths: [glob] };
    });
  const records: RecordSummary[] = [];
  for (
    const slug of [
      ...new Set([...await itemsMatchingFiles(candidates, paths)].map(({ slug }) => slug)),
    ]
      .slice(0, MAX_LISTED)
  ) {
    const address = { owner: list.owner, kind: list.kind, slug };
    const info = statOf(recordPath(env, address));
    const record = await readRecord(env, address, info).catch(() => undefined);
    if (record) records.push(summaryOf(address, record, stampOf(info)));
  }
  return records;
}

/** The caches that this hook has opened, by path, each with the stamp that its file had then. */
const openCaches = new Map<string, { stamp: string; cache: DerivedCache<Shortlist> }>();

/** Opens a shortlist's cache. One brief asks three times for each, so a hook reads the file once. */
function shortlistCache({ isHook }: Context, path: string): DerivedCache<Shortlist> {
  const stamp = isHook && settledStamp(statOf(path));
  if (!stamp || stamp === UNSETTLED) return derivedCache(path);
  const open = openCaches.get(path);
  if (open?.stamp === stamp) return open.cache;
  const cache = derivedCache<Shortlist>(path);
  openCaches.set(path, { stamp, cache });
  return cache;
}

/**
 * Loads a folder's top-ranked records and those that match `paths`. Like a `quick` listing, it may
 * miss an edit by hand.
 */
export async function loadShortlist(
  context: Context,
  owner: string,
  kind: Kind,
  paths: string[],
  locator?: Locator,
): Promise<Shortlist | undefined> {
  const { env } = context;
  const info = statOf(recordFolderPath(env, owner, kind));
  if (!info) return undefined;
  const cachePath = statePath(env, "shortlist", owner, kind);
  const cache = shortlistCache(context, cachePath);
  let list = cache.current(stampOf(info));
  if (
    !list ||
    (locator && list.unlisted > 0 && list.staleSlugs !== await staleSlugs(list.records, locator))
  ) {
    const watch = watchForErasure(env);
    const folder = await loadFolder(context, owner, kind, "folders");
    list = cache.write(await buildShortlist(context, folder, locator), folder.stamp);
    watch.discardIfErased(cachePath);
  }
  const reader = context.visitor?.person?.toLowerCase() ?? "";
  const hidden = list.unlistedPersonal.filter(([person]) => person !== reader);
  list = { ...list, unlisted: hidden.reduce((rest, [, amount]) => rest - amount, list.unlisted) };
  if (!list.unlistedGlobs) return list;
  const lines = list.unlistedGlobs;
  // A trap must fire under its file's new name, however low it ranks.
  if (kind === "trap" && owner !== GLOBAL) {
    await locator?.locateOncePerCommit(() => lines.match(/[^\t\n]+$/gm) ?? []);
  }
  const wanted = locator ? await withFormerGlobs(paths, locator) : paths;
  const matchingUnlisted = wanted.length > 0 ? await unlistedMatching(context, list, wanted) : [];
  return {
    ...list,
    records: [...list.records, ...matchingUnlisted],
    unlisted: Math.max(0, list.unlisted - matchingUnlisted.length),
  };
}
