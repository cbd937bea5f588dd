/** A record's text as a record. */
import { asText, asTexts, type Fields } from "../../system/json.ts";
import { clip } from "../../system/text.ts";
import { parseTime } from "../../system/time.ts";
import {
  type Address,
  KEYS,
  LIST_KEYS,
  MARKDOWN,
  type MemoryRecord,
  ORIGINS,
  parseSimpleFrontMatter,
  recordId,
  SEVERITIES,
  splitFrontMatter,
  TIME_KEYS,
} from "./record.ts";

/** Whether a field is as carryover writes it, and so needs no second look. */
function isAsWritten([key, value]: [string, unknown]): boolean {
  if (LIST_KEYS.includes(key)) return Array.isArray(value);
  if (TIME_KEYS.includes(key)) return /^\d{4}.*Z$/.test(asText(value)) && !!parseTime(value);
  return KEYS.includes(key);
}

function scalarText(fields: Fields, key: string): string | undefined {
  const value = fields[key] ?? undefined;
  if (typeof value === "object") throw new SyntaxError(`${key} must be a single value`);
  return value === undefined ? undefined : String(value).trim() || undefined;
}

/** A fixed word, in any case or width, and without a full stop. */
function keyword(fields: Fields, key: string): string | undefined {
  return scalarText(fields, key)?.normalize("NFKC").toLowerCase().replace(/(?<=\w)[.!]$/, "");
}

function oneOf<T extends string>(fields: Fields, key: string, values: readonly T[]): T | undefined {
  const value = keyword(fields, key);
  if (value === undefined || values.includes(value as T)) return value as T | undefined;
  throw new SyntaxError(`${key} "${clip(value, 40)}" is not one of ${values.join(", ")}`);
}

function texts(fields: Fields, key: string): string[] {
  const values = [fields[key] ?? []].flat();
  if (values.every((value) => typeof value !== "object")) return values.map(String);
  throw new SyntaxError(`${key} must be a list of strings`);
}

const isYes = (value: unknown): boolean =>
  value === true || /^(?:yes|true|on)$/i.test(asText(value));

/** Reads a record. A person may leave out any key; `modified` stands in for missing times. */
export async function parseRecord(
  text: string,
  address: Address,
  modified: number,
): Promise<MemoryRecord> {
  const parts = splitFrontMatter(text);
  if (!parts) throw new SyntaxError("no front matter between two --- lines");
  const simple = parseSimpleFrontMatter(parts.frontMatter);
  const { fields, doubts } = simple && Object.entries(simple).every(isAsWritten)
    ? { fields: simple, doubts: [] }
    : (await import("./lenient_front_matter.ts")).readTyped(parts.frontMatter);
  const updated = parseTime(fields.updated) ?? modified;
  // Before it was ours, a person may have used this key for anything.
  const commands = asTexts([fields.commands].flat());
  return {
    id: recordId(address),
    kind: address.kind,
    title: scalarText(fields, "title") ?? address.slug.replace(MARKDOWN, ""),
    status: keyword(fields, "status") ?? "active",
    severity: oneOf(fields, "severity", SEVERITIES) ?? "medium",
    paths: texts(fields, "paths"),
    tags: texts(fields, "tags"),
    created: parseTime(fields.created) ?? updated,
    updated,
    origin: oneOf(fields, "origin", ORIGINS) ?? "person",
    agent: scalarText(fields, "agent"),
    author: [fields.author].flat().map(asText).join(", ") || undefined,
    supersedes: scalarText(fields, "supersedes"),
    keep: isYes(fields.keep) || undefined,
    ...commands.length > 0 && { commands },
    ...isYes(fields.stop) && { stop: true },
    // Any value that is not a yes keeps the record personal.
    ...(fields.shared ?? "") !== "" && { shared: isYes(fields.shared) },
    ...typeof fields.visitor === "string" && { visitor: fields.visitor },
    body: parts.body,
    doubts: doubts.length > 0 ? doubts : undefined,
  };
}
