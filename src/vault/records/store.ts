/** Saving and finding records. */
import { canAccessOwner, type Context } from "../../home/context.ts";
import { prepareVault } from "../../home/format.ts";
import { describeError, Failure } from "../../system/errors.ts";
import { exists, removeFile } from "../../system/files.ts";
import { sha256Hex } from "../../system/hash.ts";
import { isoTime } from "../../system/time.ts";
import { tombstonePath } from "../tombstones.ts";
import { readRecord, recordPath } from "./files.ts";
import type { RecordChange } from "./history.ts";
import { listRecords } from "./listing.ts";
import { visibilityTest, withVisitorAsOwner } from "./personal.ts";
import { propose } from "./proposals.ts";
import {
  addressOfId,
  isOpen,
  isPersonal,
  isProtected,
  isRetiredStatus,
  KINDS,
  type MemoryRecord,
  type RecordAddress,
  recordId,
  type RecordSummary,
  slugsFor,
  stopsCommand,
  titleKey,
} from "./record.ts";
import {
  changedFields,
  historyEntryFor,
  savedOnAfterWrite,
  withRecordsLock,
  writeRecord,
} from "./writing.ts";

export { withRecordsLock, writeRecord };

/** The input to `saveRecord`. A field that is left undefined keeps its stored value. */
export type RecordDraft =
  & Pick<MemoryRecord, "kind" | "title" | "origin">
  & Partial<Omit<MemoryRecord, "id">>;

/** Returns the address of the record with this kind and title, or else an unused address. */
export async function addressForTitle(
  context: Context,
  owner: string,
  { kind, title }: Pick<RecordDraft, "kind" | "title">,
): Promise<RecordAddress> {
  const { records } = await listRecords(context, owner, { kinds: [kind], ownOnly: true });
  const key = titleKey(title);
  const sameTitle = records.filter((other) => titleKey(other.title) === key);
  // A resolved conflict leaves an archived copy with the same title as the surviving record.
  const unretired = sameTitle.filter(({ status }) => !isRetiredStatus(status));
  const matchingSlugs = (unretired.length > 0 ? unretired : sameTitle).map(({ slug }) => slug);
  const slugs = slugsFor(title);
  // On a server, other people's personal records may have taken all of those names.
  if (context.visitor) {
    slugs.push(`${slugs[0]}-${sha256Hex(`${key} ${context.visitor.person}`, 6)}`);
  }
  const slug = slugs.find((slug) => matchingSlugs.includes(slug)) ?? matchingSlugs[0] ??
    slugs.find((slug) => !exists(recordPath(context.env, { owner, kind, slug })));
  if (slug === undefined) {
    throw new Failure(
      "REFUSED",
      `Cannot save "${title}": its files are damaged; see carryover doctor`,
    );
  }
  return { owner, kind, slug };
}

export interface SaveResult {
  id: string;
  outcome: "created" | "updated" | "skipped" | "proposed";
  /** The id of the proposed edit, when the record itself stays as it was. */
  proposal?: string;
}

/**
 * Returns the record after a change to its `shared` field. Throws if the caller may not make that
 * change.
 */
function withNewSharing(
  context: Context,
  { before, after }: { before: MemoryRecord; after: MemoryRecord },
  { by }: RecordChange,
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
  return withVisitorAsOwner(context, after);
}

/**
 * Writes a change to a stored record. A change to a protected record by anyone but a person is
 * saved as a proposal instead. The caller holds the records lock.
 */
export async function replaceRecord(
  context: Context,
  address: RecordAddress,
  versions: { before: MemoryRecord; after: MemoryRecord },
  change: RecordChange,
): Promise<SaveResult> {
  const { before, after } = versions;
  const { id } = before;
  const isSame = changedFields(before, after).length === 0;
  if (isProtected(before) && change.by !== "person") {
    if (isSame) return { id, outcome: "skipped" };
    const proposal = await propose(context.env, address, versions, change);
    return { id, outcome: "proposed", proposal };
  }
  const isUnchanged = isSame && before.origin === after.origin;
  const record = before.shared === after.shared ? after : withNewSharing(context, versions, change);
  await writeRecord(context, address, record, isUnchanged ? "nothing" : change);
  return { id, outcome: "updated" };
}

/**
 * Throws unless words from the time `sourceAt` may replace a record. They may not if the record was
 * saved, changed or archived later.
 */
export function checkSourceIsNewer(record: MemoryRecord, sourceAt: number): void {
  if (record.updated <= sourceAt) return;
  const [changed, said] = [record.updated, sourceAt].map((at) => isoTime(at).slice(0, 16));
  throw refusedSource(
    `${record.id} (${record.status}, ${changed}) is newer than the source (${said})`,
  );
}

const refusedSource = (reason: string): Failure =>
  new Failure(
    "REFUSED",
    `${reason}, so nothing was saved. If the user wants this text today, save it with no source, ` +
      'and with no "Source:" in the body',
  );

/** Adds a record, or updates the one of the same kind and title. */
export function saveRecord(
  context: Context,
  owner: string,
  draft: RecordDraft,
): Promise<SaveResult> {
  prepareVault(context);
  return withRecordsLock(context, owner, async (): Promise<SaveResult> => {
    const address = await addressForTitle(context, owner, draft);
    const id = recordId(address);
    const old = await readRecord(context.env, address);
    const tombstone = tombstonePath(context.env, owner, id);
    // An import never revives a purged or archived record, or overwrites a record that was not
    // imported.
    const importMustSkip = old && (old.origin !== "import" || old.body === draft.body ||
      old.status === "archived");
    if (draft.origin === "import" && (importMustSkip || exists(tombstone))) {
      return { id, outcome: "skipped" };
    }
    const updated = draft.updated ?? context.env.now();
    if (draft.distilled) {
      if (!old && exists(tombstone)) throw refusedSource(`${id} was purged`);
      const isSettled = old && (old.updated > updated || old.reviewed);
      if (isSettled && old.body === draft.body) return { id, outcome: "skipped" };
      if (old) checkSourceIsNewer(old, updated);
    }
    removeFile(tombstone);
    const record: MemoryRecord = {
      id,
      kind: draft.kind,
      title: draft.title,
      // Saving under the title of a closed record reopens it, because the saver wants it to be
      // shown.
      status: draft.status ??
        (old && (isOpen(old.status) || draft.origin === "import") ? old.status : "active"),
      severity: draft.severity ?? old?.severity ?? "medium",
      paths: draft.paths ?? old?.paths ?? [],
      tags: draft.tags ?? old?.tags ?? [],
      commands: draft.commands ?? old?.commands,
      stop: draft.origin === "person"
        ? (draft.stop ?? old?.stop) || undefined
        : old && stopsCommand(old) || undefined,
      created: old?.created ?? draft.created ?? updated,
      updated,
      origin: draft.origin,
      agent: draft.agent,
      author: draft.author,
      supersedes: draft.supersedes ?? old?.supersedes,
      keep: old?.keep,
      // A newly distilled text needs a new review.
      reviewed: draft.distilled ? undefined : old?.reviewed,
      distilled: draft.distilled ?? old?.distilled,
      shared: draft.shared ?? old?.shared,
      visitor: old?.visitor,
      body: draft.body ?? old?.body ?? "",
      doubts: old?.doubts,
      savedOn: draft.savedOn,
    };
    record.savedOn = savedOnAfterWrite(owner, old, record, { isResave: true });
    if (old) {
      const change = historyEntryFor(draft, "updated");
      return await replaceRecord(context, address, { before: old, after: record }, change);
    }
    await writeRecord(context, address, withVisitorAsOwner(context, record));
    return { id, outcome: "created" };
  });
}

/** Whether the caller may know of the record in this file. A damaged file is judged by its kind. */
export async function maySee(context: Context, address: RecordAddress): Promise<boolean> {
  const record = await readRecord(context.env, address).catch(() => undefined);
  return visibilityTest(context)({ ...address, ...record });
}

/**
 * Finds the address of the record with this full id. A global record's `global-` prefix is
 * optional.
 */
export async function locateRecord(
  context: Context,
  project: string,
  id: string,
): Promise<RecordAddress | undefined> {
  const kind = KINDS.find((kind) => id.replace(/^global-/, "").startsWith(`${kind}-`));
  if (!kind) return undefined;
  let records: RecordSummary[] | undefined;
  for (const wanted of [id, `global-${id}`]) {
    const address = addressOfId(project, wanted);
    if (
      address && canAccessOwner(context, address.owner) && exists(recordPath(context.env, address))
    ) {
      if (await maySee(context, address)) return address;
    }
    // A file that was named by hand may not be at the path that its id implies.
    records ??= (await listRecords(context, project, { kinds: [kind] })).records;
    const listed = records.find((record) => recordId(record) === wanted.normalize("NFC"));
    if (listed) return { owner: listed.owner, kind, slug: listed.slug };
  }
  return undefined;
}

/** Reads a record that the user asked for. If the file is damaged, the error names the file. */
export async function openRecord(
  { env }: Context,
  address: RecordAddress,
): Promise<MemoryRecord | undefined> {
  try {
    return await readRecord(env, address);
  } catch (error) {
    const path = recordPath(env, address);
    throw new Failure("FAILED", `Cannot read "${path}": ${describeError(error)}`);
  }
}

/** Finds and reads the record with this full id, among the records visible in the project. */
export async function findRecord(
  context: Context,
  project: string,
  id: string,
): Promise<{ address: RecordAddress; record: MemoryRecord } | undefined> {
  const address = await locateRecord(context, project, id);
  const record = address && await openRecord(context, address);
  return address && record && { address, record };
}
