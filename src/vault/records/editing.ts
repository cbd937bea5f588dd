/** Changing a record that exists: its fields, its kind, or back to an earlier version. */
import { dirname } from "pathe";
import type { Context } from "../../home/context.ts";
import { prepareVault } from "../../home/format.ts";
import type { Environment } from "../../system/environment.ts";
import { describeError, Failure } from "../../system/errors.ts";
import { exists, realPath, removeFile, renameFile, writeAtomic } from "../../system/files.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { changeLineages, keyOf, textsOf } from "../deletions.ts";
import { type Lineages, NO_LINEAGE, updatedOf } from "../lineage.ts";
import { noteMove } from "../lineage_changes.ts";
import { tombstonePath } from "../tombstones.ts";
import { readRecord, recordPath } from "./files.ts";
import { expectHandEdit, followRecord, keepVersion, type Version } from "./history.ts";
import { parseRecord } from "./parsing.ts";
import { sharedBeforeTest } from "../../migrations/visible_personal_records.ts";
import { claimed } from "./personal.ts";
import { listProposals } from "./proposals.ts";
import {
  type Address,
  isPersonal,
  isProtected,
  type Kind,
  type MemoryRecord,
  recordId,
  stops,
  titleKey,
} from "./record.ts";
import { addressFor, openRecord, replaceRecord, type Saved } from "./store.ts";
import {
  changeBy,
  changedFields,
  type Edit,
  withRecordsLock,
  type Writer,
  writeRecord,
  writerOf,
} from "./writing.ts";

/** Who makes an edit, what `history` calls it, and why it is made. */
export interface Occasion {
  writer: Writer;
  action: string;
  reason?: string;
  /** The record that the edit is taken from, which may so have the new title. */
  from?: Address;
}

function withRecord<T>(
  context: Context,
  address: Address,
  work: (record: MemoryRecord) => Promise<T>,
): Promise<T> {
  prepareVault(context);
  return withRecordsLock(context, address.owner, async () => {
    const record = await openRecord(context, address);
    if (!record) throw new Failure("NOT_FOUND", `The record "${recordId(address)}" is gone`);
    return await work(record);
  });
}

/** The free address for a title. Two records of a kind with one title could not both be updated. */
async function freeAddress(
  context: Context,
  owner: string,
  kind: Kind,
  title: string,
): Promise<Address> {
  const address = await addressFor(context, owner, { kind, title });
  if (!exists(recordPath(context.env, address))) return address;
  throw new Failure("REFUSED", `${recordId(address)} has the title "${title}": edit that one`);
}

/** Sets the given fields. The record becomes the writer's, unless it is only filed differently. */
export function editRecord(
  context: Context,
  address: Address,
  edit: Edit,
  { writer, action, reason, from }: Occasion,
): Promise<Saved> {
  return withRecord(context, address, async (before): Promise<Saved> => {
    let after = { ...before, ...edit, updated: context.env.now() };
    const fields = changedFields(before, after);
    if (fields.length === 0) return { id: before.id, outcome: "skipped" };
    if (!from && titleKey(after.title) !== titleKey(before.title)) {
      await freeAddress(context, address.owner, address.kind, after.title);
    }
    if (fields.some((field) => !["status", "keep", "shared"].includes(field))) {
      after = { ...after, ...writerOf(writer) };
    }
    const change = changeBy(writer, action, reason);
    return await replaceRecord(context, address, { before, after }, change);
  });
}

/** Moves a record, with its history, to another kind. Gives its new address. */
export function changeKind(
  context: Context,
  from: Address,
  kind: Kind,
  writer: Writer,
): Promise<Address> {
  const { env } = context;
  return withRecord(context, from, async (record) => {
    const proposals = await listProposals(env, [from.owner]);
    if (proposals.some(({ address }) => recordId(address) === record.id)) {
      throw new Failure("REFUSED", `${record.id} has a proposed edit: settle it with review first`);
    }
    const to = await freeAddress(context, from.owner, kind, record.title);
    // What an agent makes a trap is not a person's critical trap.
    const { origin, agent, author } = writer.origin === "person" ? record : writer;
    const id = recordId(to);
    const moved = { ...record, id, kind, origin, agent, author, updated: env.now() };
    moved.shared = sharingAfterMove(env, from, record, moved, writer);
    keepVersion(env, to, undefined);
    await writeRecord(
      context,
      from,
      claimed(context, moved),
      changeBy(writer, `moved from ${record.id}`),
    );
    moveRecord(env, from, to);
    return to;
  });
}

/** What teammates have already stays shared, and an agent shares nothing personal of a person's. */
function sharingAfterMove(
  env: Environment,
  from: Address,
  before: MemoryRecord,
  after: MemoryRecord,
  writer: Writer,
): boolean | undefined {
  if (before.shared !== undefined || isPersonal(before) === isPersonal(after)) return before.shared;
  if (isPersonal(after)) return sharedBeforeTest(env)(from) || undefined;
  return before.origin === "person" && writer.origin !== "person" ? false : undefined;
}

/**
 * Renames a record's file, so that a kill leaves it in exactly one place. The lineage states the move
 * first. Until the rename is done it keeps the file's `updated`, by which a sync takes a file that is
 * still there for live.
 */
function moveRecord(env: Environment, from: Address, to: Address): void {
  const [oldKey, texts] = [keyOf(from), textsOf(env, from)];
  const setUpdated = (lineages: Lineages, updated: string | undefined): unknown =>
    lineages.set(oldKey, { ...lineages.get(oldKey) ?? NO_LINEAGE, updated });
  changeLineages(env, from.owner, (lineages) => {
    noteMove(lineages, oldKey, keyOf(to), texts);
    setUpdated(lineages, texts.current && updatedOf(texts.current));
  });
  removeFile(tombstonePath(env, to.owner, recordId(to)));
  const target = recordPath(env, to);
  Deno.mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  renameFile(recordPath(env, from), target);
  changeLineages(env, from.owner, (lineages) => setUpdated(lineages, undefined));
  followRecord(env, from, to);
  expectHandEdit(env, to);
}

export async function parseVersion(address: Address, version: Version): Promise<MemoryRecord> {
  try {
    return await parseRecord(decodeStrictly(version.bytes, "it"), address, version.at);
  } catch (error) {
    const problem = describeError(error);
    throw new Failure("FAILED", `Version ${version.number} in "${version.path}": ${problem}`);
  }
}

/** Goes back to a version. The record may be archived, damaged or removed. */
export function restoreVersion(
  context: Context,
  address: Address,
  version: Version,
  writer: Writer,
): Promise<Saved> {
  const { env } = context;
  prepareVault(context);
  return withRecordsLock(context, address.owner, async (): Promise<Saved> => {
    const id = recordId(address);
    if (exists(tombstonePath(env, address.owner, id)) && !exists(recordPath(env, address))) {
      throw new Failure("NOT_FOUND", `${id} was purged`);
    }
    const after = { ...await parseVersion(address, version), updated: env.now() };
    const change = changeBy(writer, `restored version ${version.number}`);
    const before = await readRecord(env, address).catch(() => undefined);
    // Going back to earlier words neither shares a record nor withdraws it.
    if (before) Object.assign(after, { shared: before.shared, visitor: before.visitor });
    if (stops(after) && writer.origin !== "person" && !(before && stops(before))) {
      throw new Failure(
        "REFUSED",
        `That version of ${id} stops a command, so only a person can restore it`,
      );
    }
    if (before && isProtected(before) && writer.origin !== "person") {
      return await replaceRecord(context, address, { before, after }, change);
    }
    keepVersion(env, address, change);
    // First as it was, with its other keys and comments, and then with today's date.
    writeAtomic(realPath(recordPath(env, address)), version.bytes, { durable: true });
    await writeRecord(context, address, after, "nothing");
    return { id, outcome: "updated" };
  });
}

/** Keeps a record's text before a person opens its file in an editor. */
export function prepareHandEdit(context: Context, address: Address): Promise<void> {
  prepareVault(context);
  return withRecordsLock(context, address.owner, () => expectHandEdit(context.env, address));
}
