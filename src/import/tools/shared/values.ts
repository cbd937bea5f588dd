/** Other tools' values in our terms. */
import { asList, asText, parseJson } from "../../../system/json.ts";
import { parseTime } from "../../../system/time.ts";
import { SEVERITIES, type Severity } from "../../../vault/records/record.ts";

/** A label such as a type or a status, whatever its case and spacing. */
export const word = (value: unknown): string => asText(value).trim().toLowerCase();

/** The texts in a list, in a list written as JSON, or between commas. */
export function listed(value: unknown): string[] {
  const parsed = typeof value === "string" && value.startsWith("[") ? parseJson(value) : undefined;
  // A comma inside braces belongs to a glob.
  const items = parsed ?? (typeof value === "string" ? value.split(/,(?![^{}]{0,200}\})/) : value);
  return asList(items).map((item) => asText(item).trim()).filter(Boolean);
}

/** SQLite writes UTC without saying so. */
export function utcTime(value: unknown): number | undefined {
  const zoneless = typeof value === "string" && /^[\d-]{10}[ T][\d:.]+$/.test(value);
  return parseTime(zoneless ? `${value.replace(" ", "T")}Z` : value);
}

export function severityOf(value: unknown): Severity | undefined {
  return SEVERITIES.find((severity) => severity === word(value));
}

/** The parts that hold something, with an empty line between them. */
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
