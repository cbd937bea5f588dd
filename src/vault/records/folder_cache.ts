/** A cached summary of each record in a folder, so that ranking them does not mean reading them. */
import { derivedCache } from "../../home/cache/derived.ts";
import { watchForErasure } from "../../home/cache/erasure.ts";
import type { Context } from "../../home/context.ts";
import { ownerPath } from "../../home/layout.ts";
import { invalidatePrefilter } from "../../events/prefilter/invalidate.ts";
import { statePath } from "../../home/state.ts";
import { isPast } from "../../system/deadline.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt, describeError } from "../../system/errors.ts";
import { removeFile, settledStamp, stampOf, statOf, UNSETTLED } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
import { recordWording } from "./duplicates.ts";
import { readRecord } from "./files.ts";
import { listRecordFiles } from "./list_files.ts";
import {
  type DamagedFile,
  fileOf,
  type Kind,
  type MemoryRecord,
  type RecordAddress,
  type RecordSummary,
} from "./record.ts";

/** The summaries of one owner's records of one kind. */
export interface RecordFolder {
  owner: string;
  kind: Kind;
  /** The folder's stamp: it changes when a record is added or removed. */
  stamp: string;
  /** A checksum of the records' stamps, which changes when any record changes. */
  version: string;
  records: RecordSummary[];
  damaged: DamagedFile[];
  /** Set when the folder has subfolders, whose changes do not affect `stamp`. */
  nested?: boolean;
  /** Set when time ran out before every file was read. */
  partial?: boolean;
}

/**
 * How a cache is validated. `folders` detects added and removed records. `files` also detects
 * edits, at the cost of one stat per record.
 */
export type Freshness = "folders" | "files";

export function recordFolderPath(env: Environment, owner: string, kind: Kind): string {
  return ownerPath(env, owner, "records", kind);
}

export function summaryOf(
  { owner, kind, slug }: RecordAddress,
  record: MemoryRecord,
  stamp: string,
): RecordSummary {
  const { title, status, severity, paths, updated, origin, keep, doubts, commands, stop } = record;
  return {
    owner,
    kind,
    slug,
    stamp,
    title,
    status,
    severity,
    paths,
    updated,
    origin,
    keep,
    doubts,
    wording: recordWording(record),
    commands,
    stop,
    shared: record.shared,
    visitor: record.visitor,
    author: record.author,
    created: record.created,
    savedOn: record.savedOn,
    supersedes: record.supersedes,
    mirrors: record.mirrors,
    distilled: record.distilled,
    reviewed: record.reviewed,
  };
}

/** Updates a cached folder, reading only the files whose stamps have changed. */
async function rescanFolder(
  context: Context,
  old: RecordFolder,
  directory: string,
): Promise<RecordFolder> {
  const { owner, kind } = old;
  const folderInfo = statOf(directory);
  const folder: RecordFolder = {
    ...old,
    stamp: settledStamp(folderInfo),
    records: [],
    damaged: [],
  };
  delete folder.partial;
  const hasSameFiles = old.stamp === stampOf(folderInfo) && old.damaged.length === 0 && !old.nested;
  const cachedBySlug = hasSameFiles
    ? undefined
    : new Map(old.records.map((summary) => [summary.slug, summary]));
  let slugs = old.records.map(({ slug }) => slug);
  if (!hasSameFiles) {
    const names = listRecordFiles(directory, { owner, kind });
    slugs = names.slugs;
    Object.assign(folder, { damaged: names.unread, nested: names.nested });
  }
  let changed = slugs.length !== old.records.length;
  for (let index = 0; index < slugs.length; index++) {
    const slug = slugs[index] ?? "";
    const summary = cachedBySlug ? cachedBySlug.get(slug) : old.records[index];
    const path = `${directory}/${fileOf(slug)}`;
    const info = statOf(path);
    if (summary?.stamp === stampOf(info)) {
      folder.records.push(summary);
      continue;
    }
    changed = true;
    if (isPast(context.deadline)) {
      Object.assign(folder, { partial: true, stamp: "partial" });
      if (summary) folder.records.push(summary);
      continue;
    }
    try {
      const stamp = settledStamp(info);
      const record = await readRecord(context.env, { owner, kind, slug }, info);
      if (!record) continue;
      folder.records.push(summaryOf({ owner, kind, slug }, record, stamp));
    } catch (error) {
      folder.damaged.push({ path, problem: describeError(error) });
    }
  }
  if (changed) folder.version = checksum(folder.records.map(({ stamp }) => stamp).join());
  // A file that changed too recently for a reliable stamp must be read again, so invalidate the
  // folder too.
  if (changed && folder.records.some(({ stamp }) => stamp === UNSETTLED)) folder.stamp = UNSETTLED;
  return folder;
}

export async function loadFolder(
  context: Context,
  owner: string,
  kind: Kind,
  freshness: Freshness,
): Promise<RecordFolder> {
  const directory = recordFolderPath(context.env, owner, kind);
  const empty: RecordFolder = { owner, kind, stamp: "", version: "", records: [], damaged: [] };
  const info = statOf(directory);
  if (!info) return empty;
  const cachePath = statePath(context.env, "summaries", owner, kind);
  const cache = derivedCache<RecordFolder>(cachePath);
  const current = freshness === "folders" && cache.current(stampOf(info));
  if (current) return current;
  const watch = watchForErasure(context.env);
  const old = cache.previous() ?? empty;
  const folder = await rescanFolder(context, old, directory);
  const comparisonKey = ({ stamp, version, damaged }: RecordFolder): string =>
    JSON.stringify([stamp, version, damaged]);
  if (comparisonKey(folder) === comparisonKey(old)) return folder;
  attempt(() => removeFile(statePath(context.env, "shortlist", owner, kind)));
  cache.write(folder, folder.stamp);
  watch.discardIfErased(cachePath);
  if (kind === "trap") invalidatePrefilter(context.env);
  return folder;
}
