/** Front matter as people type it, where YAML alone would misread or refuse it. */
import { distance } from "fastest-levenshtein";
import { attempt } from "../../system/errors.ts";
import { asText, type Fields } from "../../system/json.ts";
import { clip } from "../../system/text.ts";
import { splitList, withSlashes } from "../../text/typed_lists.ts";
import { readDate } from "../../text/typed_dates.ts";
import { parseYamlMap } from "../../text/yaml.ts";
import { type Doubt, KEYS, LIST_KEYS, TIME_KEYS } from "./record.ts";

const SINGULARS = new Map([["path", "paths"], ["tag", "tags"], ["command", "commands"]]);
/** The keys whose misspelling would change what a model is told, what leaves, or what `gc` deletes. */
const WEIGHTY = ["title", "status", "severity", "paths", "commands", "updated", "shared"];

/** A `#` begins a comment only where a space follows: `#123` is text. */
function splitComment(typed: string): { value: string; comment: string } {
  const quoted = /^("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|\[.*\])([ \t]+#.*)$/.exec(typed);
  if (quoted) return { value: quoted[1] ?? "", comment: quoted[2] ?? "" };
  const at = /^(["']).*\1$|^\[.*\]$/.test(typed) ? -1 : typed.search(/(?:^|[ \t])#(?:[ \t]|$)/);
  if (at < 0) return { value: typed, comment: "" };
  return { value: typed.slice(0, at).trim(), comment: ` ${typed.slice(at).trim()}` };
}

const yamlValue = (typed: string): unknown => attempt(() => parseYamlMap(`value: ${typed}`).value);

/** The text of one value. Only its quotes are syntax. */
function textOf(typed: string, key: string): string {
  // In a Windows path, `\t` is the start of a folder's name.
  const windowsPath = key === "paths" && /^"([^"\\]+(?:\\[^"\\]+)+\\?)"$/.exec(typed)?.[1];
  if (windowsPath) return windowsPath;
  const read = /^["']/.test(typed) ? yamlValue(typed) : undefined;
  if (typeof read === "string") return read;
  const inner = /^["“‘]([^"“”]*)["”’]$/.exec(typed)?.[1];
  return inner ?? typed;
}

function itemsOf(typed: string, key: string): string[] {
  const bracketed = /^\[(.*)\]$/.exec(typed)?.[1];
  const items = splitList(bracketed ?? textOfWhole(typed, key));
  const words = key === "tags" ? items.flatMap((item) => splitHashTags(item)) : items;
  return words.map((item) => textOf(item, key));
}

/** `"a, b"` outside brackets is two items, but `"a", "b"` must keep its quotes until it is split. */
function textOfWhole(typed: string, key: string): string {
  return splitList(typed).length === 1 ? textOf(typed, key) : typed;
}

function splitHashTags(item: string): string[] {
  return item.startsWith("#") ? item.slice(1).split(/\s+#/) : [item];
}

/** A value as YAML that says what was typed. What YAML reads rightly stays as it is. */
function strictValue(typed: string, key: string, isList: boolean): string {
  const { value, comment } = splitComment(typed);
  if (/^(?:|~|null|[|>][+\-\d]*)$/.test(value)) return typed;
  // Left for YAML to refuse: the rest of it may be missing.
  if (/^(?:\[[^\]]*|\{[^}]*|"[^"]*)$/.test(value)) return typed;
  const meant = isList ? itemsOf(value, key) : textOf(value, key);
  const strict = JSON.stringify(meant);
  const read = yamlValue(typed);
  const isRight = JSON.stringify(read) === strict ||
    (key === "author" && Array.isArray(read)) ||
    (["keep", "stop", "shared"].includes(key) && typeof read === "boolean");
  return isRight ? typed : strict + comment;
}

/** The front matter with our keys in lower case and their values quoted where YAML needs that. */
export function strictFrontMatter(typed: string): string {
  const lines = typed.split("\n");
  const keyOf = (line: string): string | undefined => /^([A-Za-z]+)\s*:/.exec(line)?.[1];
  const present = new Set(lines.map(keyOf));
  let key: string | undefined;
  return lines.map((line, index) => {
    const item = /^(\s*)-\s+(.*\S)\s*$/.exec(line);
    if (item && key && LIST_KEYS.includes(key)) {
      const indent = item[1]?.replace(/[^ ]/g, "  ");
      return `${indent}- ${strictValue(item[2] ?? "", key, false)}`;
    }
    const written = keyOf(line);
    if (written === undefined) {
      if (/^[^\s#-]/.test(line)) key = undefined;
      return line;
    }
    const lower = written.toLowerCase();
    key = SINGULARS.get(lower) ?? lower;
    if (!KEYS.includes(key) || (key !== written && present.has(key))) {
      key = undefined;
      return line;
    }
    const value = line.slice(line.indexOf(":") + 1).trim();
    const goesOn = /^[ \t]+[^\s#]/.test(lines[index + 1] ?? "");
    const strict = goesOn ? value : strictValue(value, key, LIST_KEYS.includes(key));
    return `${key}: ${strict}`.trimEnd();
  }).join("\n");
}

/** Keys that are not read, though they look like one that is. */
function strayKeys(fields: Fields): Doubt[] {
  return Object.keys(fields).filter((key) => !KEYS.includes(key)).flatMap((key) => {
    const lower = key.toLowerCase();
    const meant = WEIGHTY.find((known) => distance(lower, known) <= (known.length > 6 ? 2 : 1));
    if (!meant) return [];
    if (!(meant in fields)) return { key, problem: `"${key}" is not read: write ${meant}` };
    const isTwice = (SINGULARS.get(lower) ?? lower) === meant;
    return isTwice ? { key, problem: `both "${key}" and ${meant} are given: ${meant} counts` } : [];
  });
}

/** The fields as they were meant, and what could not be told for sure. */
export function readTyped(frontMatter: string): { fields: Fields; doubts: Doubt[] } {
  const fields = parseYamlMap(strictFrontMatter(frontMatter));
  const doubts = strayKeys(fields);
  if (fields.paths) {
    fields.paths = [fields.paths].flat().map((path) =>
      typeof path === "string" ? withSlashes(path) : path
    );
  }
  for (const key of TIME_KEYS) {
    if ((fields[key] ?? "") === "") continue;
    const typed = asText(fields[key]);
    const { time, problem } = readDate(typed);
    fields[key] = time === undefined ? undefined : new Date(time).toISOString();
    if (!problem) continue;
    doubts.push({ key, problem: `${key} "${clip(typed, 40)}" ${problem}: write it as YYYY-MM-DD` });
  }
  return { fields, doubts };
}
