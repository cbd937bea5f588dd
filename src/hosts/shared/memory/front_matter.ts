/**
 * Reads the front matter of a note that a model wrote. Models write values as prose, which YAML
 * would reject (`description: Deploys: never on Fridays`) or cut short (`description: See PR #12`),
 * so each value is taken as text.
 */
import { asText, parseJson } from "../../../system/json.ts";
import { cleanText } from "./clean_text.ts";

const FIELD = /^([ \t]*)([A-Za-z_][\w-]*):(?:[ \t]+(.*))?$/;

export interface Note {
  /** The values by lower-case key. The keys under `metadata` are included, unless they clash. */
  fields: Map<string, string>;
  body: string;
}

function unquote(value: string): string {
  if (/^"(?:[^"\\]|\\.)*"$/.test(value)) return asText(parseJson(value)) || value.slice(1, -1);
  if (/^'(?:[^']|'')*'$/.test(value)) return value.slice(1, -1).replaceAll("''", "'");
  return value.replace(/^[|>][+-]?(?: |$)/, "");
}

function parseFields(lines: string[]): Map<string, string> {
  const entries: { key: string; indent: number; parts: string[] }[] = [];
  for (const line of lines) {
    const [, spaces = "", key, value = ""] = FIELD.exec(line.trimEnd()) ?? [];
    const last = entries.at(-1);
    const continuesValue = last && last.key !== "metadata" && spaces.length > last.indent;
    if (key && !continuesValue) {
      entries.push({ key: key.toLowerCase(), indent: spaces.length, parts: [value] });
    } else if (!line.startsWith("#")) last?.parts.push(line.trim());
  }
  const fields = new Map<string, string>();
  for (const { key, parts } of entries.sort((a, b) => b.indent - a.indent)) {
    const value = parts.filter(Boolean).join(" ");
    const inlineType = key === "metadata" && /[{,]\s*type:\s*["']?(\w+)/.exec(value)?.[1];
    if (inlineType) fields.set("type", inlineType);
    else fields.set(key, unquote(value));
  }
  return fields;
}

/**
 * Redacts a note, and splits it into fields and body. If the closing `---` is missing, the front
 * matter ends at the first line that is neither a field nor indented.
 */
export function parseNote(text: string): Note {
  const whole = cleanText(text).trim();
  const [opening = "", ...lines] = whole.split("\n");
  const firstLine = lines.find((line) => !/^(?:#|\s*$)/.test(line))?.trimEnd() ?? "";
  if (opening.trim() !== "---" || !(FIELD.test(firstLine) || firstLine === "---")) {
    return { fields: new Map(), body: whole };
  }
  const closing = lines.findIndex((line) => line.trimEnd() === "---");
  const firstProse = lines.findIndex((line) => !FIELD.test(line) && !/^[ \t]+\S/.test(line));
  // After a blank line and prose, a `---` is a horizontal rule of the body.
  const isClosed = closing >= 0 &&
    !/\n\n(?![\w-]+:|\s)/.test(lines.slice(0, closing).join("\n").trimEnd());
  const end = isClosed ? closing : firstProse < 0 ? lines.length : firstProse;
  const body = lines.slice(isClosed ? end + 1 : end).join("\n").trim();
  return { fields: parseFields(lines.slice(0, end)), body };
}
