/** Parses a record's text into a `MemoryRecord`. */
import { asText, asTexts, type Fields } from "../../system/json.ts";
import { clip } from "../../system/text.ts";
import { parseTime } from "../../system/time.ts";
import {
  FRONT_MATTER_KEYS,
  LIST_KEYS,
  MARKDOWN_EXTENSION,
  type MemoryRecord,
  ORIGINS,
  parseSimpleFrontMatter,
  type RecordAddress,
  recordId,
  SEVERITIES,
  splitFrontMatter,
  TIME_KEYS,
} from "./record.ts";
import { parseSavedOn, SAVED_ON_KEYS } from "./saved_on.ts";

/** Whether a field has the form that carryover writes, so that lenient parsing is not needed. */
function isInStandardForm([key, value]: [string, unknown]): boolean {
  if (LIST_KEYS.includes(key)) return Array.isArray(value);
  if (TIME_KEYS.includes(key)) return /^\d{4}.*Z$/.test(asText(value)) && !!parseTime(value);
  return FRONT_MATTER_KEYS.includes(key) || SAVED_ON_KEYS.includes(key);
}

function scalarText(fields: Fields, key: string): string | undefined {
  const value = fields[key] ?? undefined;
  if (typeof value === "object") throw new SyntaxError(`${key} must be a single value`);
  return value === undefined ? undefined : String(value).trim() || undefined;
}

/**
 * Reads a keyword such as a status, normalising case, full-width letters and a final `.` or `!`.
 */
function keyword(fields: Fields, key: string): string | undefined {
  return scalarText(fields, key)?.normalize("NFKC").toLowerCase().replace(/(?<=\w)[.!]$/, "");
}

function oneOf<T extends string>(fields: Fields, key: string, values: readonly T[]): T | undefined {
  const value = keyword(fields, key);
  if (value === undefined || values.includes(value as T)) return value as T | undefined;
  throw new SyntaxError(`${key} "${clip(value, 40)}" is not one of ${values.join(", ")}`);
}

function stringList(fields: Fields, key: string): string[] {
  const values = [fields[key] ?? []].flat();
  if (values.every((value) => typeof value !== "object")) return values.map(String);
  throw new SyntaxError(`${key} must be a list of strings`);
}

const isYes = (value: unknown): boolean =>
  value === true || /^(?:yes|true|on)$/i.test(asText(value));

/**
 * Parses a record. Every key is optional. The parameter `modified` is the file's mtime, which
 * stands in for a missing `created` or `updated`.
 */
export async function parseRecord(
  text: string,
  address: RecordAddress,
  modified: number,
): Promise<MemoryRecord> {
  const parts = splitFrontMatter(text);
  if (!parts) throw new SyntaxError("no front matter between two --- lines");
  const simple = parseSimpleFrontMatter(parts.frontMatter);
  const { fields, doubts } = simple && Object.entries(simple).every(isInStandardForm)
    ? { fields: simple, doubts: [] }
    : (await import("./lenient_front_matter.ts")).parseLenientFrontMatter(parts.frontMatter);
  const updated = parseTime(fields.updated) ?? modified;
  // Ignore a value of the wrong type: a hand-written file may use `commands` for another purpose.
  const commands = asTexts([fields.commands].flat());
  const savedOn = parseSavedOn(fields);
  return {
    id: recordId(address),
    kind: address.kind,
    title: scalarText(fields, "title") ?? address.slug.replace(MARKDOWN_EXTENSION, ""),
    status: keyword(fields, "status") ?? "active",
    severity: oneOf(fields, "severity", SEVERITIES) ?? "medium",
    paths: stringList(fields, "paths"),
    tags: stringList(fields, "tags"),
    created: parseTime(fields.created) ?? updated,
    updated,
    origin: oneOf(fields, "origin", ORIGINS) ?? "person",
    agent: scalarText(fields, "agent"),
    author: [fields.author].flat().map(asText).join(", ") || undefined,
    supersedes: scalarText(fields, "supersedes"),
    keep: isYes(fields.keep) || undefined,
    ...commands.length > 0 && { commands },
    ...isYes(fields.stop) && { stop: true },
    // Only a yes shares the record with other people. Without a value, the record's kind decides.
    ...(fields.shared ?? "") !== "" && { shared: isYes(fields.shared) },
    ...typeof fields.visitor === "string" && { visitor: fields.visitor },
    ...typeof fields.mirrors === "string" && { mirrors: fields.mirrors },
    ...typeof fields.distilled === "string" && { distilled: fields.distilled },
    ...isYes(fields.sourcechecked) && { reviewed: true },
    ...savedOn && { savedOn },
    body: parts.body,
    doubts: doubts.length > 0 ? doubts : undefined,
  };
}
