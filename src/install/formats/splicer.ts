/**
 * The interface of the editors for each config format, and their shared text helpers. A splicer
 * replaces only the characters that must change, so the user's comments and layout survive.
 */
import type { Json } from "../../hosts/shared/install/artifact.ts";
import { Failure } from "../../system/errors.ts";

/** The keys and list indexes that lead to a value, such as `["hooks", "Stop", 0]`. */
export type KeyPath = (string | number)[];

export interface Splicer {
  /** Parses the text. Invalid text throws an error that names the line. Empty text gives `{}`. */
  parse(text: string): unknown;
  /** Sets the value at `path`, creating any missing parent maps. */
  set(text: string, path: KeyPath, value: Json): string;
  /** Appends to the list at `path`, which must exist. */
  append(text: string, path: KeyPath, value: Json): string;
  remove(text: string, path: KeyPath): string;
}

export function refusedEditError(reason: string): Failure {
  return new Failure("REFUSED", reason);
}

export function newlineStyleOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

export function lineNumberAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Returns the offset of the line break that ends the line, or else the length of the text. */
export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end - Number(text[end - 1] === "\r");
}

export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";
}

export function splice(text: string, from: number, to: number, insert = ""): string {
  return text.slice(0, from) + insert + text.slice(to);
}

/**
 * Removes the lines that span the offsets `from` to `to`. Also removes the line break before them,
 * because an insertion adds its line break before the new lines.
 */
export function removeLines(text: string, from: number, to: number): string {
  const start = lineStart(text, from);
  const end = lineEnd(text, to);
  if (start > 0) return splice(text, lineEnd(text, start - 1), end);
  return text.slice(end).replace(/^\r?\n/, "");
}

/** Wraps `value` in one map per key: the keys `["a", "b"]` give `{ a: { b: value } }`. */
export function nestUnderKeys(keys: KeyPath, value: Json): Json {
  return keys.reduceRight<Json>((inner, key) => ({ [key]: inner }), value);
}

/**
 * Appends a blank line and `section`. The result ends in a newline only if the text did (or was
 * empty), so that `removeSection` can restore the text exactly.
 */
export function appendSection(text: string, section: string): string {
  const eol = newlineStyleOf(text);
  const lines = section.replaceAll("\n", eol);
  if (text === "") return lines + eol;
  return text.endsWith("\n") ? text + eol + lines + eol : text + eol + eol + lines;
}

/** Undoes `appendSection`, even if the section is no longer at the end of the text. */
export function removeSection(text: string, from: number, to: number): string {
  const start = lineStart(text, from);
  const before = text.slice(0, start);
  const after = text.slice(lineEnd(text, to));
  const rest = after.replace(/^\r?\n/, "");
  if (after === "") return before.replace(/(?:\r?\n){1,2}$/, "");
  return rest === "" || /^\r?\n/.test(rest)
    ? before.replace(/(?<=\n)\r?\n$/, "") + rest
    : before + rest;
}

/** Appends an item to a bracketed list or map, on the line of its last item. */
export function insertInline(
  text: string,
  openBracket: number,
  lastItemEnd: number | undefined,
  item: string,
): string {
  return lastItemEnd === undefined
    ? splice(text, openBracket + 1, openBracket + 1, item)
    : splice(text, lastItemEnd, lastItemEnd, `, ${item}`);
}

/**
 * Removes the item at `index` from a bracketed list or map. `items` are the items' offset ranges.
 */
export function removeInline(text: string, items: [number, number][], index: number): string {
  const [from = 0, to = 0] = items[index] ?? [];
  const previousEnd = items[index - 1]?.[1];
  if (previousEnd !== undefined && !text.slice(previousEnd, from).includes("#")) {
    return splice(text, previousEnd, to);
  }
  return splice(text, from, to + (/^\s*, */.exec(text.slice(to))?.[0].length ?? 0));
}
