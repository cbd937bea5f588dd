// Replaces `node:util` for @clack/prompts, which needs the `styleText` that Deno 1.41 lacks.
export { stripVTControlCharacters } from "node:util";

const ANSI_CODES = {
  reset: 0,
  bold: 1,
  dim: 2,
  underline: 4,
  inverse: 7,
  hidden: 8,
  strikethrough: 9,
  red: 31,
  green: 32,
  yellow: 33,
  blue: 34,
  magenta: 35,
  cyan: 36,
  gray: 90,
};

export function styleText(styles, text) {
  return Deno.noColor
    ? text
    : `\x1b[${[styles].flat().map((style) => ANSI_CODES[style] ?? 0).join(";")}m${text}\x1b[0m`;
}
