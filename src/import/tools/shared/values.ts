/** Converts the loosely typed values in other tools' stores to labels, lists, times and text. */
import { asList, asText, parseJson } from "../../../system/json.ts";
import { parseTime } from "../../../system/time.ts";
import { SEVERITIES, type Severity } from "../../../vault/records/record.ts";

/** Normalises a label such as a type or a status: trimmed and in lower case. */
export const normaliseLabel = (value: unknown): string => asText(value).trim().toLowerCase();

/** Returns the strings in an array, in a JSON array as text, or in a comma-separated string. */
export function parseStringList(value: unknown): string[] {
  const parsed = typeof value === "string" && value.startsWith("[") ? parseJson(value) : undefined;
  // A comma inside braces belongs to a glob.
  const items = parsed ?? (typeof value === "string" ? value.split(/,(?![^{}]{0,200}\})/) : value);
  return asList(items).map((item) => asText(item).trim()).filter(Boolean);
}

/**
 * Parses a time, and treats a date and time without a zone as UTC, which is how SQLite writes it.
 */
export function parseUtcTime(value: unknown): number | undefined {
  const zoneless = typeof value === "string" && /^[\d-]{10}[ T][\d:.]+$/.test(value);
  return parseTime(zoneless ? `${value.replace(" ", "T")}Z` : value);
}

export function severityOf(value: unknown): Severity | undefined {
  return SEVERITIES.find((severity) => severity === normaliseLabel(value));
}

/** Joins the parts that are not empty, with a blank line between them. */
export function paragraphs(...parts: unknown[]): string {
  return parts.map((part) => asText(part).trim()).filter(Boolean).join("\n\n");
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item.trim().replaceAll("\n", "\n  ")}`).join("\n");
}

/** Adds a value to the list under its key. */
export function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
