/** Formats the diff between two versions of a record, and the description of who made a change. */
import { structuredPatch } from "diff";
import type { MemoryRecord } from "../vault/records/record.ts";
import { EDITABLE_FIELDS, type EditableField } from "../vault/records/writing.ts";

type EditableFields = Pick<MemoryRecord, EditableField>;

/** If more lines than this differ, both bodies are shown in full instead of a diff. */
const MAX_EDIT_LINES = 2000;

function diffBodies(before: string, after: string): string[] {
  const withNewline = (text: string): string => text && `${text}\n`;
  const patch = structuredPatch("", "", withNewline(before), withNewline(after), "", "", {
    context: 2,
    maxEditLength: MAX_EDIT_LINES,
  });
  const lines = patch?.hunks.flatMap(({ lines }, index) => index > 0 ? [" …", ...lines] : lines) ??
    [
      ...before.split("\n").map((line) => `-${line}`),
      ...after.split("\n").map((line) => `+${line}`),
    ];
  return lines.map((line) => `${line[0]} ${line.slice(1)}`);
}

/** Returns the changed fields and the body's diff, as lines that start with `-`, `+` or a space. */
export function diffRecords(before: EditableFields, after: EditableFields): string[] {
  const fields = EDITABLE_FIELDS.filter((field) => field !== "body").flatMap((field) => {
    const [oldValue, newValue] = [before, after].map((record) =>
      [record[field] ?? []].flat().join(", ")
    );
    if (oldValue === newValue) return [];
    return [
      ...oldValue ? [`- ${field}: ${oldValue}`] : [],
      ...newValue ? [`+ ${field}: ${newValue}`] : [],
    ];
  });
  return [...fields, ...diffBodies(before.body, after.body)];
}

/** Describes who made a change: "person (Ada)", "teammate (Ada)", "agent claude" or "sync". */
export function describeWriter(
  { by, agent, author, teammate }: {
    by: string;
    agent?: string;
    author?: string;
    teammate?: string;
  },
): string {
  const who = by === "hand" ? "hand, in the file" : by === "person" && teammate ? "teammate" : by;
  return [who, agent, author && `(${author})`].filter(Boolean).join(" ");
}
