/**
 * Non-ASCII writing systems, as ranges for character classes. Unicode property escapes would be
 * more exact, but they are slow to compile, and a hook compiles its patterns on every run.
 */

/** Letters of scripts that put spaces between words: Latin, Greek, Cyrillic, Arabic, Indic… */
export const SPACED_LETTERS =
  "A-Za-z\\u00c0-\\u060b\\u0620-\\u0963\\u0966-\\u0dff\\u10a0-\\u177f\\u1e00-\\u1fff";

/**
 * Letters that can follow a value without a space: Thai, Lao, Burmese, Khmer, Japanese, Chinese and
 * Korean.
 */
export const UNSPACED_LETTERS =
  "\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af";

/** Non-ASCII punctuation that ends a word. */
export const NON_ASCII_PUNCTUATION = "،؛؟।、。，：；？（）「」『』【】»”";

export const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

let unspacedPattern: RegExp | undefined;

/** Returns the offset of the first letter of a script that is written without spaces, or -1. */
export function indexOfUnspacedLetter(text: string): number {
  return isAscii(text) ? -1 : text.search(unspacedPattern ??= new RegExp(`[${UNSPACED_LETTERS}]`));
}

/**
 * Replaces each non-ASCII character with an ASCII character of the same class (digit, punctuation,
 * lower or upper case), so that one set of rules works for every script. `МойПароль４１` becomes
 * `AaaAaaaaa41`.
 */
export function asciiShape(text: string): string {
  if (isAscii(text)) return text;
  return text.normalize("NFKC")
    .replace(/[٠-٩۰-۹०-९০-৯๐-๙]/g, "0")
    .replace(/[\u0080-\u00bf\u2000-\u303f\ud800-\uffff]/g, "-")
    .replace(/[\u00c0-\ud7ff]/g, (letter) => letter === letter.toLowerCase() ? "a" : "A");
}
