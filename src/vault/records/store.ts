/** Saving and finding records. */
import { type Context, reaches } from "../../home/context.ts";
import { prepareVault } from "../../home/format.ts";
import { describeError, Failure } from "../../system/errors.ts";
import { exists, removeFile } from "../../system/files.ts";
import { digest } from "../../system/hash.ts";
import { tombstonePath } from "../tombstones.ts";
import { readRecord, recordPath } from "./files.ts";
import type { Change } from "./history.ts";
import { listRecords } from "./listing.ts";
import { claimed, visibilityTest } from "./personal.ts";
import { propose } from "./proposals.ts";
import {
  type Address,
  addressOf,
  isOpen,
  isPersonal,
  isProtected,
  isRetired,
  KINDS,
  type MemoryRecord,
  recordId,
  type RecordSummary,
  slugsFor,
  stops,
  titleKey,
} from "./record.ts";
import { changeBy, changedFields, withRecordsLock, writeRecord } from "./writing.ts";

export { withRecordsLock, writeRecord };

/** What a save states. Anything left undefined keeps its stored value. */
export type Draft =
  & Pick<MemoryRecord, "kind" | "title" | "origin">
  & Partial<Omit<MemoryRecord, "id">>;

/** The address of the record with this title, or else a free one. */
export async function addressFor(
  context: Context,
  owner: string,
  { kind, title }: Pick<Draft, "kind" | "title">,
): Promise<Address> {
  const { records } = await listRecords(context, owner, { kinds: [kind], ownOnly: true });
  const key = titleKey(title);
  const titled = records.filter((other) => titleKey(other.title) === key);
  // A settled conflict leaves an archived copy with the title of the record that stands.
  const standing = titled.filter(({ status }) => !isRetired(status));
  const same = (standing.length > 0 ? standing : titled).map(({ slug }) => slug);
  const slugs = slugsFor(title);
  // On a server, other people's personal records may have taken all of those names.
  if (context.visitor) slugs.push(`${slugs[0]}-${digest(`${key} ${context.visitor.person}`, 6)}`);
  const slug = slugs.find((slug) => same.includes(slug)) ?? same[0] ??
    slugs.find((slug) => !exists(recordPath(context.env, { owner, kind, slug })));
  if (slug === undefined) {
    throw new Failure(
      "REFUSED",
      `Cannot save "${title}": its files are damaged; see carryover doctor`,
    );
  }
  return { owner, kind, slug };
}

export interface Saved {
  id: string;
  outcome: "created" | "updated" | "skipped" | "proposed";
  /** The id of the proposed edit, when the record itself stays as it was. */
  proposal?: string;
}

/** The record after a change to whether it is shared, if the caller may make that change. */
function withNewSharing(
  context: Context,
  { before, after }: { before: MemoryRecord; after: MemoryRecord },
  { by }: Change,
): MemoryRecord {
  const isPersonsChoice = before.origin === "person" || before.shared === false;
  if (isPersonal(before) && !isPersonal(after) && isPersonsChoice && by !== "person") {
    throw new Failure("REFUSED", `${before.id} is personal, and only the user can share it`);
  }
  const { person, author } = context.visitor ?? {};
  if (person && !isPersonal(before) && isPersonal(after) && before.author !== author) {
    throw new Failure(
      "REFUSED",
      `${before.id} is shared, and only its author can make it personal`,
    );
  }
  return claimed(context, after);
}

/**
 * Every change to a stored record ends here, under the lock. What only a person may change is
 * proposed instead.
 */
export async function replaceRecord(
  context: Context,
  address: Address,
  versions: { before: MemoryRecord; after: MemoryRecord },
  change: Change,
): Promise<Saved> {
  const { before, after } = versions;
  const { id } = before;
  const isSame = changedFields(before, after).length === 0;
  if (isProtected(before) && change.by !== "person") {
    if (isSame) return { id, outcome: "skipped" };
    const proposal = await propose(context.env, address, versions, change);
    return { id, outcome: "proposed", proposal };
  }
  const isRepeat = isSame && before.origin === after.origin;
  const record = before.shared === after.shared ? after : withNewSharing(context, versions, change);
  await writeRecord(context, address, record, isRepeat ? "nothing" : change);
  return { id, outcome: "updated" };
}

/** Adds a record, or updates the one of the same kind and title. */
export function saveRecord(context: Context, owner: string, draft: Draft): Promise<Saved> {
  prepareVault(context);
  return withRecordsLock(context, owner, async (): Promise<Saved> => {
    const address = await addressFor(context, owner, draft);
    const id = recordId(address);
    const old = await readRecord(context.env, address);
    const tombstone = tombstonePath(context.env, owner, id);
    // An import neither revives what was purged or archived nor replaces anyone's own words.
    const settled = old && (old.origin !== "import" || old.body === draft.body ||
      old.status === "archived");
    if (draft.origin === "import" && (settled || exists(tombstone))) {
      return { id, outcome: "skipped" };
    }
    const updated = draft.updated ?? context.env.now();
    removeFile(tombstone);
    const record: MemoryRecord = {
      id,
      kind: draft.kind,
      title: draft.title,
      // Whoever saves a record means it to be told, also under the title of a finished one.
      status: draft.status ??
        (old && (isOpen(old.status) || draft.origin === "import") ? old.status : "active"),
      severity: draft.severity ?? old?.severity ?? "medium",
      paths: draft.paths ?? old?.paths ?? [],
      tags: draft.tags ?? old?.tags ?? [],
      commands: draft.commands ?? old?.commands,
      stop: draft.origin === "person"
        ? (draft.stop ?? old?.stop) || undefined
        : old && stops(old) || undefined,
      created: old?.created ?? draft.created ?? updated,
      updated,
      origin: draft.origin,
      agent: draft.agent,
      author: draft.author,
      supersedes: draft.supersedes ?? old?.supersedes,
      keep: old?.keep,
      shared: draft.shared ?? old?.shared,
      visitor: old?.visitor,
      body: draft.body ?? old?.body ?? "",
      doubts: old?.doubts,
    };
    if (old) {
      const change = changeBy(draft, "updated");
      return await replaceRecord(context, address, { before: old, after: record }, change);
    }
    await writeRecord(context, address, claimed(context, record));
    return { id, outcome: "created" };
  });
}

/** Whether the caller may know of the record in this file. A damaged file is judged by its kind. */
export async function maySee(context: Context, address: Address): Promise<boolean> {
  const record = await readRecord(context.env, address).catch(() => undefined);
  return visibilityTest(context)({ ...address, ...record });
}

/** Where the file with this whole id is. A global record answers to its id without `global-` too. */
export async function locateRecord(
  context: Context,
  project: string,
  id: string,
): Promise<Address | undefined> {
  const kind = KINDS.find((kind) => id.replace(/^global-/, "").startsWith(`${kind}-`));
  if (!kind) return undefined;
  let records: RecordSummary[] | undefined;
  for (const wanted of [id, `global-${id}`]) {
    const address = addressOf(project, wanted);
    if (address && reaches(context, address.owner) && exists(recordPath(context.env, address))) {
      if (await maySee(context, address)) return address;
    }
    // A file that a person named may lie elsewhere than its id says.
    records ??= (await listRecords(context, project, { kinds: [kind] })).records;
    const listed = records.find((record) => recordId(record) === wanted.normalize("NFC"));
    if (listed) return { owner: listed.owner, kind, slug: listed.slug };
  }
  return undefined;
}

/** A record that was asked for by name, so that a damaged one is an error that names its file. */
export async function openRecord(
  { env }: Context,
  address: Address,
): Promise<MemoryRecord | undefined> {
  try {
    return await readRecord(env, address);
  } catch (error) {
    const path = recordPath(env, address);
    throw new Failure("FAILED", `Cannot read "${path}": ${describeError(error)}`);
  }
}

/** The record with this whole id, as the project sees it, or undefined. */
export async function findRecord(
  context: Context,
  project: string,
  id: string,
): Promise<{ address: Address; record: MemoryRecord } | undefined> {
  const address = await locateRecord(context, project, id);
  const record = address && await openRecord(context, address);
  return address && record && { address, record };
}
