/**
 * Recognises an echo: a fact that a host's model wrote down because carryover had told it a record.
 *
 * An echo is not stored, so a wrong match would lose a fact, and the test is strict. A text repeats
 * another if each of its sentences is a sentence of the other with at most a few words left out.
 * For example, "The user prefers pnpm, not npm" repeats "Use pnpm, not npm. It is faster." The
 * texts "Use npm, not pnpm" and "Never use pnpm" do not, and neither does a text with a new word.
 */
import { significantWords } from "../text/wording.ts";
import { KINDS } from "../vault/records/record.ts";

/** Words with which a model reports what it was told. They add nothing to the statement. */
const FRAMING = new Set(
  `user user's prefer want ask say said use using that to should must note remember memory carryover
  project repo repository according`.split(/\s+/),
);
/** Words that reverse or limit a statement, and so may not be left out. */
const QUALIFIER =
  /^(?:no|not|never|avoid|without|instead|unless|except|only|if|when|until|before|after|\w+n't)$/;
/** The attribution at the end of a brief's line, such as `[trap-slow-tests, 2h ago, person]`. */
const ATTRIBUTION = new RegExp(
  String.raw`\[(?:global-|parent-)*(?:${KINDS.join("|")})-[^\]\n]{1,400}\]`,
  "g",
);
const SENTENCE_END = /(?<=[.!?:])\s+|(?<=[。！？])|\n+/;
/** The share of a sentence's words that a repetition must keep. */
const MIN_KEPT_SHARE = 0.6;
/** A longer text is never taken for an echo, which bounds the work. */
const MAX_COMPARED_CHARACTERS = 8000;

/** A text as the words of each sentence. */
export type Sentences = string[][];

/** Returns the words by which texts are compared, in order, without a final "s". */
export function comparedWords(text: string): string[] {
  return significantWords(text)
    .map((word) => QUALIFIER.test(word) ? word : word.replace(/(?<=\p{Ll}{3})s$/u, ""))
    .filter((word) => !FRAMING.has(word) && /[\p{L}\p{N}]/u.test(word));
}

export function sentencesOf(text: string): Sentences {
  if (text.length > MAX_COMPARED_CHARACTERS) return [];
  return text.replace(ATTRIBUTION, "").replaceAll("**", "").split(SENTENCE_END).map(comparedWords)
    .filter((words) => words.length > 0);
}

function repeatsSentence(words: string[], original: string[]): boolean {
  let matched = 0;
  for (const word of original) {
    if (word === words[matched]) matched++;
    else if (QUALIFIER.test(word)) return false;
  }
  return matched === words.length && matched >= MIN_KEPT_SHARE * original.length;
}

/** Whether `text` says nothing that `original` does not. */
export function repeats(text: Sentences, original: Sentences): boolean {
  return text.length > 0 &&
    text.every((words) => original.some((sentence) => repeatsSentence(words, sentence)));
}
