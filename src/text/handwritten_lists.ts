/** Parses lists and paths that people write by hand. */

/**
 * Matches one list item. A comma inside quotes or inside a glob's `{a,b}` does not end the item.
 */
const ITEM = /\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?=\s*(?:[,;]|$))|(?:\{[^{}]*\}|[^,;])+/g;

/** Splits `a, b` or `a; b` into its items. */
export function splitList(text: string): string[] {
  return (text.match(ITEM) ?? []).map((item) => item.trim()).filter((item) => item !== "");
}

/**
 * Converts a Windows path's backslashes to forward slashes. If the path already has a forward
 * slash, a backslash before a glob character is an escape, and stays.
 */
export function withForwardSlashes(path: string): string {
  return path.replace(path.includes("/") ? /\\(?![[\]{}()*?!])/g : /\\/g, "/");
}
