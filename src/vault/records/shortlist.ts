/**
 * What a hook needs of a folder: its best records, and the paths of the others. It is cached apart, so
 * that a hook's work hardly grows with the number of records.
 */
import { derivedCache } from "../../home/cache/derived.ts";
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { statePath } from "../../home/state.ts";
import { type Locator, withFormerGlobs } from "../../projects/locator.ts";
import { isPast } from "../../system/deadline.ts";
import { stampOf, statOf } from "../../system/files.ts";
import { composed, fixedPart, matching } from "../../text/globs.ts";
import { openConflicts } from "./conflicts.ts";
import { readRecord, recordPath } from "./files.ts";
import { type Folder, folderPath, loadFolder, summaryOf } from "./folder_cache.ts";
import {
  isOpen,
  type Kind,
  protectedFirst,
  recordId,
  type RecordSummary,
  SEVERITIES,
} from "./record.ts";
import { NEWEST, sieve } from "./sifting.ts";
import { placeRecords } from "./stale.ts";

export interface Shortlist extends Pick<Folder, "owner" | "kind" | "records" | "partial"> {
  /** How many more open records the folder has. */
  unlisted: number;
  /** Set when those are all stale or copies. */
  complete: boolean;
  /** The slugs of the listed records that were stale. When that changes, the list is made again. */
  stale: string;
  /** A line for each path of the unlisted: its folders before any wildcard, the slug, and the glob. */
  paths: string;
  /** Every open record that is tied to a command, however low it ranks. */
  withCommands: RecordSummary[];
  /** For each record in a conflict that nobody has settled, the id of the other version. */
  rivals: [id: string, rival: string][];
}

const LISTED = 32;
/** A file of up to this many bytes costs less to carry in the list than to open for each brief. */
const SHORT_FILE = 1500;

async function withWholes(
  { env, deadline }: Context,
  records: RecordSummary[],
): Promise<RecordSummary[]> {
  const carried: RecordSummary[] = [];
  for (const summary of records.slice(0, LISTED + NEWEST)) {
    const info = isPast(deadline) ? undefined : statOf(recordPath(env, summary));
    const whole = info && info.size <= SHORT_FILE && stampOf(info) === summary.stamp
      ? await readRecord(env, summary, info).catch(() => undefined)
      : undefined;
    carried.push({ ...summary, whole });
  }
  return [...carried, ...records.slice(carried.length)];
}

async function staleAmong(records: RecordSummary[], locator: Locator | undefined): Promise<string> {
  const placed = locator ? await placeRecords(records, locator) : [];
  return placed.filter(({ stale }) => stale).map(({ slug }) => slug).join();
}

async function shorten(
  context: Context,
  { owner, kind, records, partial }: Folder,
  locator: Locator | undefined,
): Promise<Shortlist> {
  const weight = ({ severity }: RecordSummary): number => SEVERITIES.indexOf(severity);
  const newest = records.filter(({ status }) => isOpen(status)).sort((a, b) =>
    b.updated - a.updated
  );
  const open = newest.toSorted((a, b) => weight(b) - weight(a) || protectedFirst(a, b));
  // Facts are briefed only where they are pertinent.
  const amount = kind === "fact"
    ? 0
    : Math.max(LISTED, open.findLastIndex(({ severity }) => severity === "critical") + 1);
  const { take, stale } = sieve(locator, true);
  const best = await take(open, amount);
  const groups = [...best, ...await take(newest, Math.min(amount, NEWEST))];
  const slugs = new Set(
    [...groups.map(({ best }) => best), ...stale.slice(0, LISTED)].map(({ slug }) => slug),
  );
  const listed = open.filter(({ slug }) => slugs.has(slug));
  const rest = open.filter(({ slug }) => !slugs.has(slug));
  const paths = rest.flatMap(({ slug, paths }) =>
    paths.map((glob) => `\n${composed(fixedPart(glob)).replace(/[^/]*$/, "")}\t${slug}\t${glob}`)
  );
  return {
    owner,
    kind,
    partial,
    records: await withWholes(context, listed),
    unlisted: rest.length,
    complete: best.length < amount,
    stale: await staleAmong(listed, locator),
    paths: paths.join(""),
    withCommands: records.filter(({ status, commands }) => isOpen(status) && commands?.length),
    rivals: openConflicts(records).flatMap(({ original, copy }): Shortlist["rivals"] => [
      [recordId(original), recordId(copy)],
      [recordId(copy), recordId(original)],
    ]),
  };
}

/** The unlisted records that concern one of `paths`. Only globs that start in their folders are tried. */
async function concerning(
  { env }: Context,
  list: Shortlist,
  paths: string[],
): Promise<RecordSummary[]> {
  const folders = new Set(
    paths.map(composed).flatMap((path) => [
      "",
      ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1)),
    ]),
  );
  const candidates = [...folders].flatMap((folder) => list.paths.split(`\n${folder}\t`).slice(1))
    .map((rest) => {
      const [slug = "", glob = ""] = rest.split(/[\t\n]/, 2);
      return { slug, paths: [glob] };
    });
  const records: RecordSummary[] = [];
  for (
    const slug of [...new Set([...await matching(candidates, paths)].map(({ slug }) => slug))]
      .slice(0, LISTED)
  ) {
    const address = { owner: list.owner, kind: list.kind, slug };
    const info = statOf(recordPath(env, address));
    const record = await readRecord(env, address, info).catch(() => undefined);
    if (record) records.push(summaryOf(address, record, stampOf(info)));
  }
  return records;
}

/** A folder's best records, and those that concern `paths`. It notices added and removed records. */
export async function loadShortlist(
  context: Context,
  owner: string,
  kind: Kind,
  paths: string[],
  locator?: Locator,
): Promise<Shortlist | undefined> {
  const { env } = context;
  const info = statOf(folderPath(env, owner, kind));
  if (!info) return undefined;
  const cache = derivedCache<Shortlist>(statePath(env, "shortlist", owner, kind));
  let list = cache.current(stampOf(info));
  if (
    !list ||
    (locator && list.unlisted > 0 && list.stale !== await staleAmong(list.records, locator))
  ) {
    const folder = await loadFolder(context, owner, kind, "folders");
    list = cache.write(await shorten(context, folder, locator), folder.stamp);
  }
  if (!list.paths) return list;
  const lines = list.paths;
  // A trap must fire under its file's new name, however low it ranks.
  if (kind === "trap" && owner !== GLOBAL) {
    await locator?.sweep(() => lines.match(/[^\t\n]+$/gm) ?? []);
  }
  const wanted = locator ? await withFormerGlobs(paths, locator) : paths;
  const more = wanted.length > 0 ? await concerning(context, list, wanted) : [];
  return { ...list, records: [...list.records, ...more], unlisted: list.unlisted - more.length };
}
