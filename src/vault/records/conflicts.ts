/** Conflict copies: where a merge, or a file-syncing service, keeps a second version of a record. */
import { type Address, isRetired, recordId, type RecordSummary, slugsFor } from "./record.ts";

const OWN_SUFFIX = /-conflict-[0-9a-f]{6}$/;
/** Dropbox, Nextcloud, Seafile and the like; and Syncthing. No title makes such a file name. */
const FOREIGN_SUFFIX = / ?[([][^()[\]]*conflict[^()[\]]*[)\]]$|\.sync-conflict-\d{8}-[\w-]+$/i;

/** The name of the copy that holds this version. Every machine arrives at the same name. */
export function conflictName(name: string, version: string): string {
  return `${name}-conflict-${version.slice(0, 6)}`;
}

export const isForeignCopy = (name: string): boolean => FOREIGN_SUFFIX.test(name);

/** The ids or slugs of the records that this name could be a conflict copy of, nearest first. */
export function originalsOf(name: string): string[] {
  const original = name.replace(isForeignCopy(name) ? FOREIGN_SUFFIX : OWN_SUFFIX, "");
  return original === name ? [] : [original, ...originalsOf(original)];
}

type Titled = Address & Pick<RecordSummary, "title">;

/** "Merge conflict 202612" has the file name of a conflict copy of "Merge", and is none. */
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

/** The conflicts that nobody has settled. */
export function openConflicts<T extends RecordSummary>(records: T[]): { copy: T; original: T }[] {
  return conflictCopies(records).filter(({ copy }) => !isRetired(copy.status) && !copy.keep);
}
