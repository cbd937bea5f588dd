/**
 * Chooses the literal words for the prefilter's lists (see `word_lists.ts`). Each function
 * guarantees that a payload which matches its argument contains at least one of the returned words.
 */
import { longest } from "../../system/text.ts";
import { POWERSHELL_NAMES } from "../../text/commands/cue.ts";
import { literalPrefixOf, normaliseGlob } from "../../text/globs.ts";

/** The fallback when there is no usable word: every JSON payload contains a double quote. */
const MATCHES_EVERY_PAYLOAD = '"';

/**
 * Returns the longest part of the text that JSON never escapes: printable ASCII without quotes or
 * backslashes.
 */
export function wordsOfText(text: string): string[] {
  return [longest(text.split(/[^ -~]|["'\\]/)) || MATCHES_EVERY_PAYLOAD];
}

/**
 * Returns the words for one word of a shell command, such as its program. The bridge also searches
 * the payload with quotes and escapes removed, and ignores case. That leaves three ways to disguise
 * the word, which are added in their JSON spelling: `$'…'` or `$"…"` quoting, a line continuation,
 * and PowerShell's encoded commands.
 */
export function wordsOfCommand(word: string): string[] {
  return [...wordsOfText(word), "$'", '$\\"', "\\\\\\n", "\\\\\\r", ...POWERSHELL_NAMES];
}

/**
 * Returns the words for a phrase of an error line. A colour code could split the phrase, so the
 * start of the code's JSON escape is added.
 */
export function wordsOfError(cue: string): string[] {
  return [...wordsOfText(cue), "\\u001"];
}

/**
 * The words for the usual ways to commit without an editor. Unlike the other words, these promise
 * nothing: the `stop` hook finds a commit that they miss. `commit` alone is in every `git log`, and
 * `git commit -a` in the advice of `git status`, so the words include the start of a flag.
 */
export const COMMIT_WORDS = [
  ...[..."-mFqnsSCcvio"].flatMap((flag) => [` commit -${flag}`, ` commit -a${flag}`]),
  " commit -a ",
  " commit \\\\",
  " commit `",
  "git commit .",
  "jj commit",
  " ci -m",
];

/**
 * Matches a glob whose only syntax is `*`, `?` and at most one brace list, such as `*.{ts,js}`. The
 * groups are the text before, inside and after the braces.
 */
const SIMPLE_GLOB = /^([^!"()[\\\]{|}]*)(?:\{([\w.-]+(?:,[\w.-]+)+)\}([^!"()[\\\]{|}]*))?$/;

/**
 * Returns, for each brace alternative, the longest literal text in `rest`, the glob after its fixed
 * folders.
 */
function literalTails(rest: string): string[] {
  const [, before, list = "", after = ""] = SIMPLE_GLOB.exec(rest) ?? [];
  if (before === undefined || list.includes("..")) return [""];
  // `a/**/b` matches `a/b`, so a slash beside a globstar need not be there.
  const longestLiteral = (alternative: string): string =>
    longest((before + alternative + after).split(/\/?[*?]+\/?|\.\//));
  // A glob also matches a file whose name is literally the glob, braces included.
  return [...list.split(",").map(longestLiteral), ...list ? [`{${list}}`] : []];
}

/**
 * Returns a word in both Unicode forms, NFC and NFD. Each segment of a path may use either form, so
 * a word that differs between them is reduced to its longest segment.
 */
function inBothUnicodeForms(word: string): string[] {
  if (word.normalize("NFC") === word.normalize("NFD")) return [word];
  const segment = longest(word.split("/"));
  return [segment.normalize("NFC"), segment.normalize("NFD")];
}

/**
 * Returns the words for a record's glob. The bridge searches absolute paths without `.`, `..` or
 * symlinks.
 */
export function wordsOfGlob(glob: string): string[] {
  const fixedPrefix = literalPrefixOf(glob);
  const tails = literalTails(normaliseGlob(glob).slice(fixedPrefix.length));
  const shortest = Math.min(...tails.map(({ length }) => length));
  // Prefer the more selective part. A single folder, such as `src/`, matches more than an extension
  // does.
  const isTailBetter = shortest > (fixedPrefix.split("/").length > 2 ? fixedPrefix.length : 2) &&
    SIMPLE_GLOB.test(fixedPrefix);
  const words = isTailBetter ? tails : [`/${fixedPrefix.replace(/^[./]+$|^\/+/, "")}`];
  return words.map((word) => longest(word.split(/\p{Cc}/u)) || MATCHES_EVERY_PAYLOAD).flatMap(
    inBothUnicodeForms,
  );
}
