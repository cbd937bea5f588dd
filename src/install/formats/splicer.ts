/** Editing a config file's text so that only our own bytes change. */
import type { Json } from "../../hosts/shared/install/artifact.ts";
import { Failure } from "../../system/errors.ts";

export type Path = (string | number)[];

export interface Splicer {
  /** The file's data. Text that is not valid throws, naming the line. Empty text is `{}`. */
  parse(text: string): unknown;
  /** Sets the value at `path`, making the maps that lead to it. */
  set(text: string, path: Path, value: Json): string;
  /** Adds to the end of the list at `path`, which exists. */
  append(text: string, path: Path, value: Json): string;
  remove(text: string, path: Path): string;
}

export function refusal(reason: string): Failure {
  return new Failure("REFUSED", reason);
}

export function eolOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** The offset of the line break that ends the line, or the end of the text. */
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

/** Takes out the lines that hold `from` to `to`, with the break before them: that is how they came. */
export function removeLines(text: string, from: number, to: number): string {
  const start = lineStart(text, from);
  const end = lineEnd(text, to);
  if (start > 0) return splice(text, lineEnd(text, start - 1), end);
  return text.slice(end).replace(/^\r?\n/, "");
}

/** `value` inside one map for each key. */
export function nest(keys: Path, value: Json): Json {
  return keys.reduceRight<Json>((inner, key) => ({ [key]: inner }), value);
}

/** Adds lines after a blank one. A text without a final newline gets one more, to give back later. */
export function appendSection(text: string, section: string): string {
  const eol = eolOf(text);
  const lines = section.replaceAll("\n", eol);
  if (text === "") return lines + eol;
  return text.endsWith("\n") ? text + eol + lines + eol : text + eol + eol + lines;
}

/** The inverse of `appendSection`, wherever the section has come to stand. */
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

/** Adds an item to a list or map between brackets, on the line of its last item. */
export function insertInline(
  text: string,
  open: number,
  lastEnd: number | undefined,
  item: string,
): string {
  return lastEnd === undefined
    ? splice(text, open + 1, open + 1, item)
    : splice(text, lastEnd, lastEnd, `, ${item}`);
}

/** Takes the item at `index` out from between brackets. `items` are their ranges. */
export function removeInline(text: string, items: [number, number][], index: number): string {
  const [from = 0, to = 0] = items[index] ?? [];
  const before = items[index - 1]?.[1];
  if (before !== undefined && !text.slice(before, from).includes("#")) {
    return splice(text, before, to);
  }
  return splice(text, from, to + (/^\s*, */.exec(text.slice(to))?.[0].length ?? 0));
}
