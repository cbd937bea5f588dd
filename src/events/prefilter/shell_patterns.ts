/** Writes a word list as shell patterns, so that the bridge can search without starting `grep`. */
import { shellWord } from "../../system/quoting.ts";
import { longest } from "../../system/text.ts";

/**
 * The shell searches the text once for each word. Beyond this product of words and bytes, starting
 * `grep` is faster.
 */
const MAX_COMPARISONS = 400_000;

/** The characters that the bridge removes from `$text` to make `$unquoted`. */
const QUOTING = /["'`^\\]/;

/**
 * Returns the pattern for a word. A plain name may be a program's, whose case PowerShell ignores.
 * Other words keep their case, because a shell searches for literal text faster.
 */
function patternOf(word: string): string {
  return /^[\w-]+$/.test(word)
    ? word.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`)
    : shellWord(word);
}

/** Returns a `case` statement that ends the quick test if the variable contains one of the words. */
function returnIfFound(variable: string, words: string[]): string[] {
  const patterns = words.map((word) => `*${patternOf(word)}*`);
  return words.length > 0 ? [`case $${variable} in ${patterns.join("|")}) return 1 ;; esac`] : [];
}

/**
 * Returns the shell code that the bridge runs as a list's quick test. The code sets `lacks_words`
 * only if the payload contains none of the words. Otherwise `grep` decides.
 *
 * Words come from records, which a teammate may have written, so each word is quoted. Shells differ
 * in how they match other bytes than printable ASCII, so only a word's longest run of printable
 * ASCII is used. A word without quotes is in `$unquoted` whenever it is in `$text`, so each word
 * needs one search.
 */
export function quickTestFor(words: string[]): string {
  const parts = words.map((word) => longest(word.split(/[^ -~]/)));
  return [
    `[ "\${#text}" -le ${Math.floor(MAX_COMPARISONS / words.length)} ] || return 1`,
    ...returnIfFound("text", parts.filter((part) => QUOTING.test(part))),
    ...returnIfFound("unquoted", parts.filter((part) => !QUOTING.test(part))),
    "lacks_words=1\n",
  ].join("\n");
}
