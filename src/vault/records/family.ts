/** The files that hold other versions of a record, and so go with its purge. */
import { ownerPath } from "../../home/layout.ts";
import type { Environment } from "../../system/environment.ts";
import { keyOf, textsOf } from "../deletions.ts";
import { decode } from "../../system/text.ts";
import { createdOf, type Lineages, NO_LINEAGE, versionsThatAre } from "../lineage.ts";
import { allTexts, laterKeys } from "../lineage_changes.ts";
import { conflictName, isForeignCopy, isNamedAfterTitle, originalsOf } from "./conflicts.ts";
import { namesIn } from "./names.ts";
import { parseRecord } from "./parsing.ts";
import { type Address, type Kind, KINDS, recordId, titleKey } from "./record.ts";

interface Content {
  /** The id in its front matter. A copy of a file keeps the id of the original. */
  id?: string;
  created?: string;
  title?: string;
  body?: string;
}

async function contentOf(address: Address, bytes: Uint8Array): Promise<Content> {
  const text = decode(bytes);
  const { title, body } = await parseRecord(text, address, 0).catch((): Content => ({}));
  return { id: /^id: "?([^"\r\n]+)/m.exec(text)?.[1], created: createdOf(bytes), title, body };
}

/**
 * Whether a file whose name starts with the record's is a copy of it. The name alone is not enough:
 * "Merge conflict 202612" is no copy of "Merge". Nor is the id alone, as people copy a file to start
 * a new record.
 */
function isCopy(original: Address, versions: Content[], other: Address, content: Content): boolean {
  const { id, created, title, body } = content;
  const hasConflictName = originalsOf(recordId(other)).includes(recordId(original));
  if (hasConflictName && isForeignCopy(other.slug)) return true;
  if (title !== undefined && isNamedAfterTitle({ ...other, title })) return false;
  const hasOrigin = id === recordId(original) ||
    versions.some((version) => created && version.created === created);
  const hasWords = versions.some((version) =>
    (title && titleKey(version.title ?? "") === titleKey(title)) || (body && version.body === body)
  );
  return Number(hasConflictName) + Number(hasOrigin) + Number(hasWords) >= 2;
}

function storedSlugs(env: Environment, owner: string, kind: Kind): string[] {
  return namesIn(ownerPath(env, owner, "records", kind), { owner, kind }).slugs;
}

/** The address of every record file that an owner has, damaged or not. */
export function storedAddresses(env: Environment, owner: string): Address[] {
  return KINDS.flatMap((kind) =>
    storedSlugs(env, owner, kind).map((slug) => ({ owner, kind, slug }))
  );
}

/** The record that has had this address, if it has moved on to another kind. */
export function movedTo(
  env: Environment,
  address: Address,
  lineages: Lineages,
): Address | undefined {
  const removed = versionsThatAre(lineages.get(keyOf(address)) ?? NO_LINEAGE, "removed");
  const keys = laterKeys(lineages, keyOf(address), removed);
  return storedAddresses(env, address.owner).find((other) => keys.includes(keyOf(other)));
}

/** A record's conflict copies, those that were deleted by hand included. */
export async function copiesOfRecord(
  env: Environment,
  address: Address,
  lineages: Lineages,
): Promise<Address[]> {
  const { owner, kind, slug } = address;
  const copies = versionsThatAre(lineages.get(keyOf(address)) ?? NO_LINEAGE, "set aside")
    .map((version) => ({ owner, kind, slug: conflictName(slug, version) }));
  const slugs = storedSlugs(env, owner, kind);
  const known = copies.filter((copy) => lineages.has(keyOf(copy)) || slugs.includes(copy.slug));
  const versions = await Promise.all(
    allTexts(textsOf(env, address)).map((bytes) => contentOf(address, bytes)),
  );
  for (const name of slugs.filter((name) => name !== slug && name.startsWith(slug))) {
    const other = { owner, kind, slug: name };
    const bytes = textsOf(env, other).current;
    if (bytes && isCopy(address, versions, other, await contentOf(other, bytes))) known.push(other);
  }
  return known;
}
