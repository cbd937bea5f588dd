/**
 * Conflict copies: where a merge, or a file-syncing service, keeps a second version of a record.
 */
import {
  isRetiredStatus,
  type RecordAddress,
  recordId,
  type RecordSummary,
  slugsFor,
} from "./record.ts";

const MERGE_SUFFIX = /-conflict-[0-9a-f]{6}$/;
/**
 * Matches the conflict suffixes of Dropbox, Nextcloud and Seafile, like ` (conflicted copy 2024)`,
 * and of Syncthing, like `.sync-conflict-20240101-…`. A slug made from a title never matches.
 */
const FILE_SYNC_SUFFIX = / ?[([][^()[\]]*conflict[^()[\]]*[)\]]$|\.sync-conflict-\d{8}-[\w-]+$/i;

/** The name of the copy that holds this version. Every machine arrives at the same name. */
export function conflictName(name: string, version: string): string {
  return `${name}-conflict-${version.slice(0, 6)}`;
}

export const isFileSyncCopy = (name: string): boolean => FILE_SYNC_SUFFIX.test(name);

/** The ids or slugs of the records that this name could be a conflict copy of, nearest first. */
export function originalsOf(name: string): string[] {
  const original = name.replace(isFileSyncCopy(name) ? FILE_SYNC_SUFFIX : MERGE_SUFFIX, "");
  return original === name ? [] : [original, ...originalsOf(original)];
}

type Titled = RecordAddress & Pick<RecordSummary, "title">;

/**
 * Whether a record's slug comes from its own title. A record titled "Merge conflict 202612" is
 * named like a conflict copy of "Merge", but is not a copy.
 */
export function isNamedAfterTitle({ slug, title }: Titled): boolean {
  return title !== slug && slugsFor(title).includes(slug);
}

/** The conflict copies among these records whose originals are among them too. */
export function conflictCopies<T extends Titled>(records: T[]): { copy: T; original: T }[] {
  const copies = records.filter((record) =>
    originalsOf(record.slug).length > 0 && !isNamedAfterTitle(record)
  );
  if (copies.length === 0) return [];
  const byId = new Map(records.map((record) => [recordId(record), record]));
  return copies.flatMap((copy) => {
    const original = originalsOf(recordId(copy)).map((id) => byId.get(id)).find(Boolean);
    return original ? { copy, original } : [];
  });
}

/**
 * Returns the unresolved conflicts: those whose copy is not archived, superseded or marked `keep`.
 */
export function openConflicts<T extends RecordSummary>(records: T[]): { copy: T; original: T }[] {
  return conflictCopies(records).filter(({ copy }) => !isRetiredStatus(copy.status) && !copy.keep);
}
