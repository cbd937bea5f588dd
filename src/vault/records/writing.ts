/** Writes a record to its file. A caller that writes holds the owner's records lock. */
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
  // An empty list, `false` and nothing at all are stored alike.
  const stored = (value: unknown): string => JSON.stringify(value || []);
  return EDITABLE_FIELDS.filter((field) =>
    field === "shared"
      ? before.shared !== after.shared
      : stored(before[field]) !== stored(after[field])
  );
}

export function changeBy(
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
  // Do not overwrite an ambiguous date that a person typed with our guess at it.
  if (doubts?.some(({ key }) => key === "created")) delete values.created;
  const frontMatter = updateYamlMap(toStrictYaml(old?.frontMatter ?? ""), values);
  return `---\n${frontMatter}---\n\n${body}\n`;
}

/**
 * Writes a record's file. The previous version is saved to history, unless `change` is "nothing".
 */
export async function writeRecord(
  { env }: Context,
  address: RecordAddress,
  record: MemoryRecord,
  change: RecordChange | "nothing" = changeBy(record, "updated"),
): Promise<void> {
  const text = await formatRecordFile(env, address, record);
  saveVersion(env, address, change === "nothing" ? undefined : change);
  writeAtomic(realPath(recordPath(env, address)), text, { durable: true });
  // Skip the copy for imports: they bring thousands of records at once, and their source still has
  // them.
  if (record.origin !== "import") attempt(() => saveLastWritten(env, address));
}
