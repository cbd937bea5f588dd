/** Literal words for the bridge to look for. Whatever a source matches holds one of its words. */
import { longest } from "../../system/text.ts";
import { fixedPart, tidy } from "../../text/globs.ts";

/** Is in every payload. */
const ANYTHING = '"';

/** For text that is somewhere in the payload: its longest run that JSON writes as it is. */
export function wordsOfText(text: string): string[] {
  return [longest(text.split(/[^ -~]|["'\\]/)) || ANYTHING];
}

/**
 * For a word of a shell command, such as its program. The bridge also looks with quotes and
 * backslashes taken out, which leaves two ways to spell it otherwise: `$'…'` or `$"…"`, and a line
 * that is continued.
 */
export function wordsOfCommand(word: string): string[] {
  return [...wordsOfText(word), "$'", '$\\"', "\\\\\\n", "\\\\\\r"];
}

/** For a phrase of an error line. The second is how JSON starts to spell a colour. */
export function wordsOfError(cue: string): string[] {
  return [...wordsOfText(cue), "\\u001"];
}

/** A glob in which only `*`, `?` and at most one list of alternatives have a meaning. */
const SIMPLE = /^([^!"()[\\\]{|}]*)(?:\{([\w.-]+(?:,[\w.-]+)+)\}([^!"()[\\\]{|}]*))?$/;

/** For each alternative, the longest literal text after a glob's fixed folders. */
function literalTails(rest: string): string[] {
  const [, before, list = "", after = ""] = SIMPLE.exec(rest) ?? [];
  if (before === undefined || list.includes("..")) return [""];
  // `a/**/b` matches `a/b`, so a slash beside a globstar need not be there.
  const literal = (choice: string): string =>
    longest((before + choice + after).split(/\/?[*?]+\/?|\.\//));
  // A glob also matches a file that is named just like it.
  return [...list.split(",").map(literal), ...list ? [`{${list}}`] : []];
}

/** Each name in a path may be in composed or in decomposed Unicode, so one name is taken in both. */
function inBothForms(word: string): string[] {
  if (word.normalize("NFC") === word.normalize("NFD")) return [word];
  const name = longest(word.split("/"));
  return [name.normalize("NFC"), name.normalize("NFD")];
}

/** For a record's glob. The bridge looks in absolute paths, with nothing in them left to resolve. */
export function wordsOfGlob(written: string): string[] {
  const fixed = fixedPart(written);
  const tails = literalTails(tidy(written).slice(fixed.length));
  const shortest = Math.min(...tails.map(({ length }) => length));
  // One folder, such as `src/`, tells less than an extension does.
  const isTailBetter = shortest > (fixed.split("/").length > 2 ? fixed.length : 2) &&
    SIMPLE.test(fixed);
  const words = isTailBetter ? tails : [`/${fixed.replace(/^[./]+$|^\/+/, "")}`];
  return words.map((word) => longest(word.split(/\p{Cc}/u)) || ANYTHING).flatMap(inBothForms);
}
