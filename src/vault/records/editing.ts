/** Changing a record that exists: its fields, its kind, or back to an earlier version. */
import { dirname } from "pathe";
import type { Context } from "../../home/context.ts";
import { prepareVault } from "../../home/format.ts";
import type { Environment } from "../../system/environment.ts";
import { describeError, Failure } from "../../system/errors.ts";
import { exists, realPath, removeFile, renameFile, writeAtomic } from "../../system/files.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { changeLineages, lineageKeyOf, readRecordTexts } from "../lineage_file.ts";
import { type Lineages, NO_LINEAGE, updatedOf } from "../lineage.ts";
import { recordMove } from "../lineage_changes.ts";
import { tombstonePath } from "../tombstones.ts";
import { readRecord, recordPath } from "./files.ts";
import { moveRecordHistory, saveLastWritten, saveVersion, type Version } from "./history.ts";
import { detached, isUntouched } from "./mirror_mark.ts";
import { parseRecord } from "./parsing.ts";
import { sharedBeforeTest } from "../../migrations/visible_personal_records.ts";
import { withVisitorAsOwner } from "./personal.ts";
import { listProposals } from "./proposals.ts";
import {
  isOpen,
  isPersonal,
  isProtected,
  type Kind,
  type MemoryRecord,
  type RecordAddress,
  recordId,
  stopsCommand,
  titleKey,
} from "./record.ts";
import { addressForTitle, openRecord, replaceRecord, type SaveResult } from "./store.ts";
import {
  changedFields,
  type Edit,
  historyEntryFor,
  savedOnAfterWrite,
  withRecordsLock,
  type Writer,
  writeRecord,
  writerOf,
} from "./writing.ts";

/** Who makes an edit, the action that `history` shows for it, and why it is made. */
export interface EditDetails {
  writer: Writer;
  action: string;
  reason?: string;
  /**
   * The record that the edit is copied from. That record may have the new title, so the title is
   * not checked.
   */
  from?: RecordAddress;
  /** Who wrote the new text, if the writer only accepts that text. */
  textBy?: Pick<Writer, "author">;
}

function withLockedRecord<T>(
  context: Context,
  address: RecordAddress,
  work: (record: MemoryRecord) => Promise<T>,
): Promise<T> {
  prepareVault(context);
  return withRecordsLock(context, address.owner, async () => {
    const record = await openRecord(context, address);
    if (!record) throw new Failure("NOT_FOUND", `The record "${recordId(address)}" is gone`);
    return await work(record);
  });
}

/**
 * Returns an unused address for a title, or throws. Saves find records by kind and title, so titles
 * must be unique.
 */
async function freeAddress(
  context: Context,
  owner: string,
  kind: Kind,
  title: string,
): Promise<RecordAddress> {
  const address = await addressForTitle(context, owner, { kind, title });
  if (!exists(recordPath(context.env, address))) return address;
  throw new Failure("REFUSED", `${recordId(address)} has the title "${title}": edit that one`);
}

/**
 * Sets the given fields. The writer, or `textBy`, becomes the author, unless only `status`, `keep`,
 * `reviewed` or `shared` changes.
 */
export function editRecord(
  context: Context,
  address: RecordAddress,
  edit: Edit,
  { writer, action, reason, from, textBy }: EditDetails,
): Promise<SaveResult> {
  return withLockedRecord(context, address, async (before): Promise<SaveResult> => {
    let after = { ...before, ...edit, updated: context.env.now() };
    const fields = changedFields(before, after);
    // Archiving a mirror that its host has archived already must keep the mirror from returning.
    if (edit.status && !isOpen(edit.status) && isUntouched(before)) after = detached(after);
    if (fields.length === 0 && after.mirrors === before.mirrors) {
      return { id: before.id, outcome: "skipped" };
    }
    // A person who keeps a distilled record confirms the words of its source, and of that date.
    if (fields.join() === "reviewed") after.updated = before.updated;
    if (!from && titleKey(after.title) !== titleKey(before.title)) {
      await freeAddress(context, address.owner, address.kind, after.title);
    }
    if (fields.some((field) => !["status", "keep", "reviewed", "shared"].includes(field))) {
      after = { ...after, ...writerOf(writer), author: (textBy ?? writer).author };
    }
    if ("savedOn" in edit) after.savedOn = edit.savedOn;
    after.savedOn = savedOnAfterWrite(address.owner, before, after, { isResave: false });
    const change = historyEntryFor(writer, action, reason);
    return await replaceRecord(context, address, { before, after }, change);
  });
}

/** Moves a record, with its history, to another kind. Returns its new address. */
export function changeKind(
  context: Context,
  from: RecordAddress,
  kind: Kind,
  writer: Writer,
): Promise<RecordAddress> {
  const { env } = context;
  return withLockedRecord(context, from, async (record) => {
    const proposals = await listProposals(env, [from.owner]);
    if (proposals.some(({ address }) => recordId(address) === record.id)) {
      throw new Failure("REFUSED", `${record.id} has a proposed edit: settle it with review first`);
    }
    const to = await freeAddress(context, from.owner, kind, record.title);
    // An agent becomes the record's origin, so that it cannot create a protected trap by changing a
    // kind.
    const { origin, agent, author } = writer.origin === "person" ? record : writer;
    const id = recordId(to);
    const moved = { ...record, id, kind, origin, agent, author, updated: env.now() };
    moved.shared = sharingAfterMove(env, from, record, moved, writer);
    saveVersion(env, to, undefined);
    await writeRecord(
      context,
      from,
      withVisitorAsOwner(context, moved),
      historyEntryFor(writer, `moved from ${record.id}`),
    );
    moveRecord(env, from, to);
    return to;
  });
}

/**
 * Returns the `shared` field after a change of kind. A record that teammates already have stays
 * shared, and an agent cannot share a person's personal record by changing its kind.
 */
function sharingAfterMove(
  env: Environment,
  from: RecordAddress,
  before: MemoryRecord,
  after: MemoryRecord,
  writer: Writer,
): boolean | undefined {
  if (before.shared !== undefined || isPersonal(before) === isPersonal(after)) return before.shared;
  if (isPersonal(after)) return sharedBeforeTest(env)(from) || undefined;
  return before.origin === "person" && writer.origin !== "person" ? false : undefined;
}

/**
 * Renames a record's file, so that a killed process leaves the file at exactly one path. The move
 * is recorded in the lineage first. Until the rename is done, the old key's lineage keeps the
 * file's `updated`, so a sync that finds the file still at the old path treats it as live.
 */
function moveRecord(env: Environment, from: RecordAddress, to: RecordAddress): void {
  const [oldKey, texts] = [lineageKeyOf(from), readRecordTexts(env, from)];
  const setUpdated = (lineages: Lineages, updated: string | undefined): unknown =>
    lineages.set(oldKey, { ...lineages.get(oldKey) ?? NO_LINEAGE, updated });
  changeLineages(env, from.owner, (lineages) => {
    recordMove(lineages, oldKey, lineageKeyOf(to), texts);
    setUpdated(lineages, texts.current && updatedOf(texts.current));
  });
  removeFile(tombstonePath(env, to.owner, recordId(to)));
  const target = recordPath(env, to);
  Deno.mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  renameFile(recordPath(env, from), target);
  changeLineages(env, from.owner, (lineages) => setUpdated(lineages, undefined));
  moveRecordHistory(env, from, to);
  saveLastWritten(env, to);
}

export async function parseVersion(
  address: RecordAddress,
  version: Version,
): Promise<MemoryRecord> {
  try {
    return await parseRecord(decodeStrictly(version.bytes, "it"), address, version.at);
  } catch (error) {
    const problem = describeError(error);
    throw new Failure("FAILED", `Version ${version.number} in "${version.path}": ${problem}`);
  }
}

/** Restores an earlier version. The record may be archived, damaged or removed. */
export function restoreVersion(
  context: Context,
  address: RecordAddress,
  version: Version,
  writer: Writer,
): Promise<SaveResult> {
  const { env } = context;
  prepareVault(context);
  return withRecordsLock(context, address.owner, async (): Promise<SaveResult> => {
    const id = recordId(address);
    if (exists(tombstonePath(env, address.owner, id)) && !exists(recordPath(env, address))) {
      throw new Failure("NOT_FOUND", `${id} was purged`);
    }
    const after = detached({ ...await parseVersion(address, version), updated: env.now() });
    const change = historyEntryFor(writer, `restored version ${version.number}`);
    const before = await readRecord(env, address).catch(() => undefined);
    // Restoring earlier text does not change who may see the record.
    if (before) Object.assign(after, { shared: before.shared, visitor: before.visitor });
    if (stopsCommand(after) && writer.origin !== "person" && !(before && stopsCommand(before))) {
      throw new Failure(
        "REFUSED",
        `That version of ${id} stops a command, so only a person can restore it`,
      );
    }
    if (before && isProtected(before) && writer.origin !== "person") {
      return await replaceRecord(context, address, { before, after }, change);
    }
    saveVersion(env, address, change);
    // Write the old bytes first, to restore unknown keys and comments. Then set the current date.
    writeAtomic(realPath(recordPath(env, address)), version.bytes, { durable: true });
    await writeRecord(context, address, after, "nothing");
    return { id, outcome: "updated" };
  });
}

/** Saves a copy of a record's text before a person opens its file in an editor. */
export function prepareHandEdit(context: Context, address: RecordAddress): Promise<void> {
  prepareVault(context);
  return withRecordsLock(context, address.owner, () => saveLastWritten(context.env, address));
}
