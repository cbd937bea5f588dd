/** Applying today's redaction rules to the text of a stored file. */
import { attempt } from "../system/errors.ts";
import { isFields, parseJson } from "../system/json.ts";
import { decode, encode } from "../system/text.ts";
import { redactAndTell } from "../text/redact.ts";
import { parseYamlMap, updateYamlMap } from "../text/yaml.ts";
import { splitFrontMatter } from "./records/record.ts";

/** Gives a file's text without secrets, and adds what it took out to `removed`. */
export type Cleaner = (text: string, removed: string[]) => string;

/** The fields by which things are found again. */
const NAMES = new Set(
  "id call hash session follows forkOf parent supersedes project transcript".split(" "),
);

const cleanText: Cleaner = (text, removed) => {
  const result = redactAndTell(text);
  for (const what of result.removed) removed.push(what);
  return result.text;
};

function cleanValue(value: unknown, removed: string[]): unknown {
  if (typeof value === "string") return cleanText(value, removed);
  if (Array.isArray(value)) return value.map((item) => cleanValue(item, removed));
  if (!isFields(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      NAMES.has(key) ? item : cleanValue(item, removed),
    ]),
  );
}

/** A line without secrets keeps its bytes. */
export const cleanLines: Cleaner = (text, removed) =>
  text.split("\n").map((line) => {
    const before = removed.length;
    const value = parseJson(line);
    if (value === undefined) return cleanText(line, removed);
    const cleaned = cleanValue(value, removed);
    return removed.length > before ? JSON.stringify(cleaned) : line;
  }).join("\n");

/** Front matter is cleaned value by value, as the mark's brackets mean something to YAML. */
export const cleanRecord: Cleaner = (text, removed) => {
  const parts = splitFrontMatter(text);
  const fields = parts && attempt(() => parseYamlMap(parts.frontMatter));
  if (!parts || !fields) return cleanText(text, removed);
  const cleaned = updateYamlMap(parts.frontMatter, cleanValue(fields, removed) as typeof fields);
  const frontMatter = cleaned.replace(/^ *#.*/gm, (comment) => cleanText(comment, removed));
  return `---\n${frontMatter}---\n\n${cleanText(parts.body, removed)}\n`;
};

/** A record without secrets keeps its bytes. */
export function cleanVersion(bytes: Uint8Array): Uint8Array {
  const removed: string[] = [];
  const text = decode(bytes);
  const cleaned = cleanRecord(text, removed);
  return removed.length > 0 ? encode(cleaned) : bytes;
}
