/** Parses hand-typed front matter that a strict YAML parser would misread or reject. */
import { distance } from "fastest-levenshtein";
import { attempt } from "../../system/errors.ts";
import { asText, type Fields } from "../../system/json.ts";
import { clip } from "../../system/text.ts";
import { splitList, withForwardSlashes } from "../../text/handwritten_lists.ts";
import { parseHandwrittenDate } from "../../text/handwritten_dates.ts";
import { parseYamlMap } from "../../text/yaml.ts";
import { FRONT_MATTER_KEYS, type FrontMatterWarning, LIST_KEYS, TIME_KEYS } from "./record.ts";

const SINGULARS = new Map([["path", "paths"], ["tag", "tags"], ["command", "commands"]]);
/**
 * Keys that get a warning when misspelt, because they affect what a model is shown, what is synced,
 * or what `gc` deletes.
 */
const IMPORTANT_KEYS = ["title", "status", "severity", "paths", "commands", "updated", "shared"];

/** A `#` begins a comment only where a space follows: `#123` is text. */
function splitComment(typed: string): { value: string; comment: string } {
  const quoted = /^("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|\[.*\])([ \t]+#.*)$/.exec(typed);
  if (quoted) return { value: quoted[1] ?? "", comment: quoted[2] ?? "" };
  const commentStart = /^(["']).*\1$|^\[.*\]$/.test(typed)
    ? -1
    : typed.search(/(?:^|[ \t])#(?:[ \t]|$)/);
  if (commentStart < 0) return { value: typed, comment: "" };
  return {
    value: typed.slice(0, commentStart).trim(),
    comment: ` ${typed.slice(commentStart).trim()}`,
  };
}

const yamlValue = (typed: string): unknown => attempt(() => parseYamlMap(`value: ${typed}`).value);

/** Returns a value as literal text, interpreting only the quotes around it. */
function textOf(typed: string, key: string): string {
  // In a Windows path, `\t` is the start of a folder's name.
  const windowsPath = key === "paths" && /^"([^"\\]+(?:\\[^"\\]+)+\\?)"$/.exec(typed)?.[1];
  if (windowsPath) return windowsPath;
  const parsed = /^["']/.test(typed) ? yamlValue(typed) : undefined;
  if (typeof parsed === "string") return parsed;
  const inner = /^["“‘]([^"“”]*)["”’]$/.exec(typed)?.[1];
  return inner ?? typed;
}

function itemsOf(typed: string, key: string): string[] {
  const bracketed = /^\[(.*)\]$/.exec(typed)?.[1];
  const items = splitList(bracketed ?? unquoteSingleItem(typed, key));
  const words = key === "tags" ? items.flatMap((item) => splitHashTags(item)) : items;
  return words.map((item) => textOf(item, key));
}

/**
 * `"a, b"` outside brackets is two items, but `"a", "b"` must keep its quotes until it is split.
 */
function unquoteSingleItem(typed: string, key: string): string {
  return splitList(typed).length === 1 ? textOf(typed, key) : typed;
}

function splitHashTags(item: string): string[] {
  return item.startsWith("#") ? item.slice(1).split(/\s+#/) : [item];
}

/**
 * Rewrites a typed value as YAML with the intended meaning: `Fix: bug #12` becomes `"Fix: bug
 * #12"`. A value that YAML already reads correctly is unchanged.
 */
function strictValue(typed: string, key: string, isList: boolean): string {
  const { value, comment } = splitComment(typed);
  // An empty value, a null, or the header of a block scalar such as `|-`.
  if (/^(?:|~|null|[|>][+\-\d]*)$/.test(value)) return typed;
  // An unclosed bracket or quote is left for YAML to reject, because part of the value may be
  // missing.
  if (/^(?:\[[^\]]*|\{[^}]*|"[^"]*)$/.test(value)) return typed;
  const intended = isList ? itemsOf(value, key) : textOf(value, key);
  const strict = JSON.stringify(intended);
  const parsed = yamlValue(typed);
  const isParsedCorrectly = JSON.stringify(parsed) === strict ||
    (key === "author" && Array.isArray(parsed)) ||
    (["keep", "stop", "shared"].includes(key) && typeof parsed === "boolean");
  return isParsedCorrectly ? typed : strict + comment;
}

/**
 * Rewrites front matter as valid YAML: known keys in lower case, and their values quoted where
 * needed.
 */
export function toStrictYaml(typed: string): string {
  const lines = typed.split("\n");
  const keyOf = (line: string): string | undefined => /^([A-Za-z]+)\s*:/.exec(line)?.[1];
  const typedKeys = new Set(lines.map(keyOf));
  let key: string | undefined;
  return lines.map((line, index) => {
    const item = /^(\s*)-\s+(.*\S)\s*$/.exec(line);
    if (item && key && LIST_KEYS.includes(key)) {
      const indent = item[1]?.replace(/[^ ]/g, "  ");
      return `${indent}- ${strictValue(item[2] ?? "", key, false)}`;
    }
    const typedKey = keyOf(line);
    if (typedKey === undefined) {
      if (/^[^\s#-]/.test(line)) key = undefined;
      return line;
    }
    const lower = typedKey.toLowerCase();
    key = SINGULARS.get(lower) ?? lower;
    if (!FRONT_MATTER_KEYS.includes(key) || (key !== typedKey && typedKeys.has(key))) {
      key = undefined;
      return line;
    }
    const value = line.slice(line.indexOf(":") + 1).trim();
    const continuesOnNextLine = /^[ \t]+[^\s#]/.test(lines[index + 1] ?? "");
    const strict = continuesOnNextLine ? value : strictValue(value, key, LIST_KEYS.includes(key));
    return `${key}: ${strict}`.trimEnd();
  }).join("\n");
}

/** Warns about unknown keys that look like misspellings of important keys. */
function misspeltKeyWarnings(fields: Fields): FrontMatterWarning[] {
  return Object.keys(fields).filter((key) => !FRONT_MATTER_KEYS.includes(key)).flatMap((key) => {
    const lower = key.toLowerCase();
    const intended = IMPORTANT_KEYS.find((known) =>
      distance(lower, known) <= (known.length > 6 ? 2 : 1)
    );
    if (!intended) return [];
    if (!(intended in fields)) return { key, problem: `"${key}" is not read: write ${intended}` };
    const isDuplicateKey = (SINGULARS.get(lower) ?? lower) === intended;
    return isDuplicateKey
      ? { key, problem: `both "${key}" and ${intended} are given: ${intended} counts` }
      : [];
  });
}

/**
 * Parses hand-typed front matter, and returns its fields with warnings about anything ambiguous.
 */
export function parseLenientFrontMatter(
  frontMatter: string,
): { fields: Fields; doubts: FrontMatterWarning[] } {
  const fields = parseYamlMap(toStrictYaml(frontMatter));
  const doubts = misspeltKeyWarnings(fields);
  if (fields.paths) {
    fields.paths = [fields.paths].flat().map((path) =>
      typeof path === "string" ? withForwardSlashes(path) : path
    );
  }
  for (const key of TIME_KEYS) {
    if ((fields[key] ?? "") === "") continue;
    const typed = asText(fields[key]);
    const { time, problem } = parseHandwrittenDate(typed);
    fields[key] = time === undefined ? undefined : new Date(time).toISOString();
    if (!problem) continue;
    doubts.push({ key, problem: `${key} "${clip(typed, 40)}" ${problem}: write it as YYYY-MM-DD` });
  }
  return { fields, doubts };
}
