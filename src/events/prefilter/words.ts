/**
 * Chooses the literal words for the prefilter's lists (see `word_lists.ts`). Each function
 * guarantees that a payload which matches its argument contains at least one of the returned words.
 */
import { longest } from "../../system/text.ts";
import { fixedPart, tidy } from "../../text/globs.ts";

/** The fallback when there is no usable word: every JSON payload contains a double quote. */
const ANYTHING = '"';

/**
 * Returns the longest part of the text that JSON never escapes: printable ASCII without quotes or
 * backslashes.
 */
export function wordsOfText(text: string): string[] {
  return [longest(text.split(/[^ -~]|["'\\]/)) || ANYTHING];
}

/**
 * Returns the words for one word of a shell command, such as its program. The bridge also searches
 * the payload with quotes and backslashes removed. That leaves two ways to disguise the word, which
 * are added in their JSON spelling: `$'…'` or `$"…"` quoting, and a line continuation.
 */
export function wordsOfCommand(word: string): string[] {
  return [...wordsOfText(word), "$'", '$\\"', "\\\\\\n", "\\\\\\r"];
}

/**
 * Returns the words for a phrase of an error line. A colour code could split the phrase, so the
 * start of the code's JSON escape is added.
 */
export function wordsOfError(cue: string): string[] {
  return [...wordsOfText(cue), "\\u001"];
}

/**
 * Matches a glob whose only syntax is `*`, `?` and at most one brace list, such as `*.{ts,js}`. The
 * groups are the text before, inside and after the braces.
 */
const SIMPLE = /^([^!"()[\\\]{|}]*)(?:\{([\w.-]+(?:,[\w.-]+)+)\}([^!"()[\\\]{|}]*))?$/;

/**
 * Returns, for each brace alternative, the longest literal text in `rest`, the glob after its fixed
 * folders.
 */
function literalTails(rest: string): string[] {
  const [, before, list = "", after = ""] = SIMPLE.exec(rest) ?? [];
  if (before === undefined || list.includes("..")) return [""];
  // `a/**/b` matches `a/b`, so a slash beside a globstar need not be there.
  const literal = (choice: string): string =>
    longest((before + choice + after).split(/\/?[*?]+\/?|\.\//));
  // A glob also matches a file whose name is literally the glob, braces included.
  return [...list.split(",").map(literal), ...list ? [`{${list}}`] : []];
}

/**
 * Returns a word in both Unicode forms, NFC and NFD. Each segment of a path may use either form, so
 * a word that differs between them is reduced to its longest segment.
 */
function inBothForms(word: string): string[] {
  if (word.normalize("NFC") === word.normalize("NFD")) return [word];
  const name = longest(word.split("/"));
  return [name.normalize("NFC"), name.normalize("NFD")];
}

/**
 * Returns the words for a record's glob. The bridge searches absolute paths without `.`, `..` or
 * symlinks.
 */
export function wordsOfGlob(written: string): string[] {
  const fixed = fixedPart(written);
  const tails = literalTails(tidy(written).slice(fixed.length));
  const shortest = Math.min(...tails.map(({ length }) => length));
  // Prefer the more selective part. A single folder, such as `src/`, matches more than an extension
  // does.
  const isTailBetter = shortest > (fixed.split("/").length > 2 ? fixed.length : 2) &&
    SIMPLE.test(fixed);
  const words = isTailBetter ? tails : [`/${fixed.replace(/^[./]+$|^\/+/, "")}`];
  return words.map((word) => longest(word.split(/\p{Cc}/u)) || ANYTHING).flatMap(inBothForms);
}
