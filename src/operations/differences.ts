/** Formats the diff between two versions of a record, and the description of who made a change. */
import { structuredPatch } from "diff";
import type { MemoryRecord } from "../vault/records/record.ts";
import { EDITABLE, type Field } from "../vault/records/writing.ts";

type Version = Pick<MemoryRecord, Field>;

/** If more lines than this differ, both bodies are shown in full instead of a diff. */
const LONGEST_EDIT = 2000;

function bodyLines(before: string, after: string): string[] {
  const ended = (text: string): string => text && `${text}\n`;
  const patch = structuredPatch("", "", ended(before), ended(after), "", "", {
    context: 2,
    maxEditLength: LONGEST_EDIT,
  });
  const lines = patch?.hunks.flatMap(({ lines }, index) => index > 0 ? [" …", ...lines] : lines) ??
    [
      ...before.split("\n").map((line) => `-${line}`),
      ...after.split("\n").map((line) => `+${line}`),
    ];
  return lines.map((line) => `${line[0]} ${line.slice(1)}`);
}

/** Returns the changed fields and the body's diff, as lines that start with `-`, `+` or a space. */
export function differences(before: Version, after: Version): string[] {
  const fields = EDITABLE.filter((field) => field !== "body").flatMap((field) => {
    const [old, now] = [before, after].map((record) => [record[field] ?? []].flat().join(", "));
    if (old === now) return [];
    return [...old ? [`- ${field}: ${old}`] : [], ...now ? [`+ ${field}: ${now}`] : []];
  });
  return [...fields, ...bodyLines(before.body, after.body)];
}

/** Describes who made a change: "person (Ada)", "teammate (Ada)", "agent claude" or "sync". */
export function whoText(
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
