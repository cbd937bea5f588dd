/**
 * Writes a record to its file. The caller must hold the records lock of the record's owner: its
 * project, or the global folder.
 */
import { type Context, withNamedLock } from "../../home/context.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { realPath, writeAtomic } from "../../system/files.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { isoTime } from "../../system/time.ts";
import { recordPath } from "./files.ts";
import { type RecordChange, saveLastWritten, saveVersion } from "./history.ts";
import { isPersonal, type MemoryRecord, type RecordAddress, splitFrontMatter } from "./record.ts";

/** Who is writing. */
export type Writer = Pick<MemoryRecord, "origin" | "agent" | "author">;

export function writerOf({ origin, agent, author }: Writer): Writer {
  return { origin, agent, author };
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
  "shared",
  "body",
] as const;
export type EditableField = typeof EDITABLE_FIELDS[number];
export type Edit = Partial<Pick<MemoryRecord, EditableField>>;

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
  const { updateYamlMap } = await import("../../text/yaml.ts");
  const { toStrictYaml } = await import("./lenient_front_matter.ts");
  const path = recordPath(env, address);
  const old = attempt(() => splitFrontMatter(decodeStrictly(Deno.readFileSync(path), path)));
  const { body, doubts, ...fields } = record;
  const values: Record<string, unknown> = {
    ...fields,
    created: isoTime(record.created),
    updated: isoTime(record.updated),
    keep: record.keep ? "yes" : undefined,
    commands: record.commands?.length ? record.commands : undefined,
    stop: record.stop ? "yes" : undefined,
    shared: record.shared === undefined ? undefined : record.shared ? "yes" : "no",
    visitor: isPersonal(record) ? record.visitor : undefined,
  };
  // If a person typed an ambiguous date, keep the typed text, and do not write our interpretation.
  if (doubts?.some(({ key }) => key === "created")) delete values.created;
  const frontMatter = updateYamlMap(toStrictYaml(old?.frontMatter ?? ""), values);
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
