/**
 * Finds the files that are related to a record: its conflict copies, and its file under a later
 * kind.
 */
import { ownerPath } from "../../home/layout.ts";
import type { Environment } from "../../system/environment.ts";
import { lineageKeyOf, readRecordTexts } from "../lineage_file.ts";
import { decode } from "../../system/text.ts";
import { createdLineOf, type Lineages, NO_LINEAGE, versionsInState } from "../lineage.ts";
import { allTexts, laterKeys } from "../lineage_changes.ts";
import { conflictName, isFileSyncCopy, isNamedAfterTitle, originalsOf } from "./conflicts.ts";
import { listRecordFiles } from "./list_files.ts";
import { parseRecord } from "./parsing.ts";
import { type Kind, KINDS, type RecordAddress, recordId, titleKey } from "./record.ts";

interface Content {
  /** The id in its front matter. A copy of a file keeps the id of the original. */
  id?: string;
  created?: string;
  title?: string;
  body?: string;
}

async function contentOf(address: RecordAddress, bytes: Uint8Array): Promise<Content> {
  const text = decode(bytes);
  const { title, body } = await parseRecord(text, address, 0).catch((): Content => ({}));
  return { id: /^id: "?([^"\r\n]+)/m.exec(text)?.[1], created: createdLineOf(bytes), title, body };
}

/**
 * Whether a file whose name starts with the record's name is a copy of the record. Two of three
 * signs are needed: a conflict name, the same id or `created` line, and the same title or body. The
 * name alone is not enough: "Merge conflict 202612" is not a copy of "Merge". Nor is the id alone,
 * as people copy a file to start a new record.
 */
function isCopy(
  original: RecordAddress,
  versions: Content[],
  other: RecordAddress,
  content: Content,
): boolean {
  const { id, created, title, body } = content;
  const hasConflictName = originalsOf(recordId(other)).includes(recordId(original));
  if (hasConflictName && isFileSyncCopy(other.slug)) return true;
  if (title !== undefined && isNamedAfterTitle({ ...other, title })) return false;
  const hasSameOrigin = id === recordId(original) ||
    versions.some((version) => created && version.created === created);
  const hasSameText = versions.some((version) =>
    (title && titleKey(version.title ?? "") === titleKey(title)) || (body && version.body === body)
  );
  return Number(hasConflictName) + Number(hasSameOrigin) + Number(hasSameText) >= 2;
}

function storedSlugs(env: Environment, owner: string, kind: Kind): string[] {
  return listRecordFiles(ownerPath(env, owner, "records", kind), { owner, kind }).slugs;
}

/** The address of every record file that an owner has, damaged or not. */
export function storedAddresses(env: Environment, owner: string): RecordAddress[] {
  return KINDS.flatMap((kind) =>
    storedSlugs(env, owner, kind).map((slug) => ({ owner, kind, slug }))
  );
}

/** Returns the current address of a record that moved from this address to another kind. */
export function movedTo(
  env: Environment,
  address: RecordAddress,
  lineages: Lineages,
): RecordAddress | undefined {
  const removed = versionsInState(lineages.get(lineageKeyOf(address)) ?? NO_LINEAGE, "removed");
  const keys = laterKeys(lineages, lineageKeyOf(address), removed);
  return storedAddresses(env, address.owner).find((other) => keys.includes(lineageKeyOf(other)));
}

/** A record's conflict copies, those that were deleted by hand included. */
export async function conflictCopiesOf(
  env: Environment,
  address: RecordAddress,
  lineages: Lineages,
): Promise<RecordAddress[]> {
  const { owner, kind, slug } = address;
  const copies = versionsInState(lineages.get(lineageKeyOf(address)) ?? NO_LINEAGE, "set aside")
    .map((version) => ({ owner, kind, slug: conflictName(slug, version) }));
  const slugs = storedSlugs(env, owner, kind);
  const existingCopies = copies.filter((copy) =>
    lineages.has(lineageKeyOf(copy)) || slugs.includes(copy.slug)
  );
  const versions = await Promise.all(
    allTexts(readRecordTexts(env, address)).map((bytes) => contentOf(address, bytes)),
  );
  for (const name of slugs.filter((name) => name !== slug && name.startsWith(slug))) {
    const other = { owner, kind, slug: name };
    const bytes = readRecordTexts(env, other).current;
    if (bytes && isCopy(address, versions, other, await contentOf(other, bytes))) {
      existingCopies.push(other);
    }
  }
  return existingCopies;
}
