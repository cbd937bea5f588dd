/**
 * Writes a record to its file. The caller must hold the records lock of the record's owner: its
 * project, or the global folder.
 */
import { type Context, withNamedLock } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { realPath, writeAtomic } from "../../system/files.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { isoTime } from "../../system/time.ts";
import { recordPath } from "./files.ts";
import { type RecordChange, saveLastWritten, saveVersion } from "./history.ts";
import { isPersonal, type MemoryRecord, type RecordAddress, splitFrontMatter } from "./record.ts";
import { isOnBranch, type SavedOn, savedOnFields, USUAL_BASES } from "./saved_on.ts";

/** Who is writing, and on which branch. */
export type Writer = Pick<MemoryRecord, "origin" | "agent" | "author" | "savedOn">;

export function writerOf({ origin, agent, author, savedOn }: Writer): Writer {
  return { origin, agent, author, savedOn };
}

/**
 * Returns the branch and commit of a record that is being written, given the writer's in `after`.
 * They follow the text, so a change to other fields keeps them. Saving the same text again ties it
 * to no new branch, but on a base branch such as main it confirms the text for that branch.
 */
export function savedOnAfterWrite(
  owner: string,
  before: MemoryRecord | undefined,
  after: MemoryRecord,
  { isResave }: { isResave: boolean },
): SavedOn | undefined {
  if (owner === GLOBAL) return undefined;
  const isNewText = before?.title !== after.title || before.body !== after.body;
  const isConfirmed = isResave && USUAL_BASES.includes(after.savedOn?.branch ?? "") &&
    before?.savedOn?.branch !== after.savedOn?.branch;
  if (!isNewText && !isConfirmed) return before.savedOn;
  const overwrote = before && isNewText && isOnBranch(after.savedOn) &&
    (before.savedOn?.overwrote || !isOnBranch(before.savedOn) ||
      before.savedOn?.branch !== after.savedOn?.branch);
  return after.savedOn && overwrote ? { ...after.savedOn, overwrote: true } : after.savedOn;
}

/** The fields that an edit may set. */
export const EDITABLE_FIELDS = [
  "title",
  "status",
  "severity",
  "paths",
  "tags",
  "commands",
  "stop",
  "supersedes",
  "keep",
  "reviewed",
  "shared",
  "body",
] as const;
export type EditableField = typeof EDITABLE_FIELDS[number];
/** `savedOn` is given for a text that was written elsewhere, as in a proposal. */
export type Edit = Partial<Pick<MemoryRecord, EditableField | "savedOn">>;

export function changedFields(before: MemoryRecord, after: MemoryRecord): EditableField[] {
  // An empty list, `false` and a missing value are all left out of the file, so they compare equal.
  // The exception is `shared`, where `false` overrides the default of the record's kind.
  const comparable = (value: unknown): string => JSON.stringify(value || []);
  return EDITABLE_FIELDS.filter((field) =>
    field === "shared"
      ? before.shared !== after.shared
      : comparable(before[field]) !== comparable(after[field])
  );
}

export function historyEntryFor(
  { origin, agent, author }: Writer,
  action: string,
  reason?: string,
): RecordChange {
  return { by: origin, agent, author, action, reason };
}

/** Runs `work` under the lock on an owner's records. */
export function withRecordsLock<T>(
  context: Context,
  owner: string,
  work: () => T | Promise<T>,
): Promise<T> {
  return withNamedLock(context, `${owner}.records`, work);
}

/** Formats a record's file, preserving the unknown keys and the comments in the existing file. */
export async function formatRecordFile(
  env: Environment,
  address: RecordAddress,
  record: MemoryRecord,
): Promise<string> {
  const { parseYamlMap, updateYamlMap } = await import("../../text/yaml.ts");
  const { toStrictYaml } = await import("./lenient_front_matter.ts");
  const path = recordPath(env, address);
  const old = attempt(() => splitFrontMatter(decodeStrictly(Deno.readFileSync(path), path)));
  const oldFrontMatter = toStrictYaml(old?.frontMatter ?? "");
  const { body, doubts, savedOn, reviewed, ...fields } = record;
  const values: Record<string, unknown> = {
    ...fields,
    created: isoTime(record.created),
    updated: isoTime(record.updated),
    keep: record.keep ? "yes" : undefined,
    sourcechecked: reviewed ? "yes" : undefined,
    commands: record.commands?.length ? record.commands : undefined,
    stop: record.stop ? "yes" : undefined,
    shared: record.shared === undefined ? undefined : record.shared ? "yes" : "no",
    visitor: isPersonal(record) ? record.visitor : undefined,
    ...savedOnFields(savedOn, parseYamlMap(oldFrontMatter)),
  };
  // If a person typed an ambiguous date, keep the typed text, and do not write our interpretation.
  if (doubts?.some(({ key }) => key === "created")) delete values.created;
  const frontMatter = updateYamlMap(oldFrontMatter, values);
  return `---\n${frontMatter}---\n\n${body}\n`;
}

/**
 * Writes a record's file, and saves the replaced version in its history, labelled with `change`.
 * With "nothing" the replaced version is not saved; only a version that a hand edit overwrote still
 * is.
 */
export async function writeRecord(
  { env }: Context,
  address: RecordAddress,
  record: MemoryRecord,
  change: RecordChange | "nothing" = historyEntryFor(record, "updated"),
): Promise<void> {
  const text = await formatRecordFile(env, address, record);
  saveVersion(env, address, change === "nothing" ? undefined : change);
  writeAtomic(realPath(recordPath(env, address)), text, { durable: true });
  // A copy of the written text lets history restore the record after a hand edit. Imports skip the
  // copy: they bring thousands of records at once, and the imported source still has the text.
  if (record.origin !== "import") attempt(() => saveLastWritten(env, address));
}
