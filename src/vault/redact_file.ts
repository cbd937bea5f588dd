/** Applies the current redaction rules to the text of a stored file. */
import { attempt } from "../system/errors.ts";
import { isFields, parseJson } from "../system/json.ts";
import { decode, encode } from "../system/text.ts";
import { redactWithReport } from "../text/redact.ts";
import { parseYamlMap, updateYamlMap } from "../text/yaml.ts";
import { splitFrontMatter } from "./records/record.ts";

/** Returns a file's text without secrets, and adds a description of each secret to `removed`. */
export type Redactor = (text: string, removed: string[]) => string;

/** Fields that hold identifiers. They are never redacted, because lookups depend on them. */
const IDENTIFIER_FIELDS = new Set(
  "id call hash session follows forkOf parent supersedes project transcript".split(" "),
);

const redactText: Redactor = (text, removed) => {
  const result = redactWithReport(text);
  for (const description of result.removed) removed.push(description);
  return result.text;
};

function redactValue(value: unknown, removed: string[]): unknown {
  if (typeof value === "string") return redactText(value, removed);
  if (Array.isArray(value)) return value.map((item) => redactValue(item, removed));
  if (!isFields(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      IDENTIFIER_FIELDS.has(key) ? item : redactValue(item, removed),
    ]),
  );
}

/** Redacts JSON Lines text. A line without secrets is returned unchanged. */
export const redactLines: Redactor = (text, removed) =>
  text.split("\n").map((line) => {
    const before = removed.length;
    const value = parseJson(line);
    if (value === undefined) return redactText(line, removed);
    const cleaned = redactValue(value, removed);
    return removed.length > before ? JSON.stringify(cleaned) : line;
  }).join("\n");

/**
 * Redacts a record. Front matter is redacted value by value, because the brackets of the redaction
 * placeholder are YAML syntax.
 */
export const redactRecordText: Redactor = (text, removed) => {
  const parts = splitFrontMatter(text);
  const fields = parts && attempt(() => parseYamlMap(parts.frontMatter));
  if (!parts || !fields) return redactText(text, removed);
  const cleaned = updateYamlMap(parts.frontMatter, redactValue(fields, removed) as typeof fields);
  const frontMatter = cleaned.replace(/^ *#.*/gm, (comment) => redactText(comment, removed));
  return `---\n${frontMatter}---\n\n${redactText(parts.body, removed)}\n`;
};

/** Redacts a record's bytes. Returns the same array if there are no secrets. */
export function redactRecordBytes(bytes: Uint8Array): Uint8Array {
  const removed: string[] = [];
  const text = decode(bytes);
  const cleaned = redactRecordText(text, removed);
  return removed.length > 0 ? encode(cleaned) : bytes;
}
