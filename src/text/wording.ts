/**
 * Reduces a record's text to its significant words, in order. Two records with the same result say
 * the same thing, and count as duplicates.
 */
import { checksum } from "../system/hash.ts";

/**
 * English words that do not change the meaning. Prepositions and negations do, and are not listed.
 */
const FILLER = new Set(["a", "an", "the", "please", "always", "is", "are"]);
const FILLER_PHRASE = /\bin (?:this|our) (?:repo|repository|project|codebase)\b/gi;
/** Only this many words are kept as text. The rest of a longer record is replaced by a checksum. */
const MAX_WORDS = 60;
/** A longer word is replaced by its checksum. */
const MAX_WORD_LENGTH = 40;

const OPENING_MARKS = /^["'`“‘(]{1,8}/;
const CLOSING_MARKS = /(?<=[^\s./])["'`”’).,;:!。！]{1,8}$/;

let unicodeCapitalised: RegExp | undefined;

/** ASCII words get a simpler pattern, because Unicode classes are slow to compile. */
function isCapitalised(word: string): boolean {
  if (!/[^!-~]/.test(word)) return /^[A-Z][a-z'-]+$/.test(word);
  return (unicodeCapitalised ??= new RegExp("^\\p{Lu}[\\p{Ll}'-]+$", "u")).test(word);
}

/**
 * Strips a word's punctuation, and lower-cases it if it is an ordinary capitalised word. Other
 * words keep their case: `-f` is not `-F`, and the "A" of "plan A" is not the article.
 */
function normalise(rawWord: string, isFirst: boolean): string {
  const word = rawWord.replace(OPENING_MARKS, "").replace(CLOSING_MARKS, "").replaceAll("’", "'");
  const isOrdinary = isCapitalised(word) || (isFirst && word === "A");
  return word.length > MAX_WORD_LENGTH ? checksum(word) : isOrdinary ? word.toLowerCase() : word;
}

/** Returns the words of a text, without punctuation and filler. */
export function significantWords(text: string): string[] {
  const words = (text.normalize("NFC").replace(FILLER_PHRASE, "").match(/\S+/g) ?? [])
    .map((rawWord, index) => normalise(rawWord, index === 0));
  // Keep filler after a negation ("not always") and as the last word, where "a" is a name.
  const isFiller = (word: string, index: number): boolean =>
    FILLER.has(word) && index < words.length - 1 && !/^not$|n't$/.test(words[index - 1] ?? "");
  return words.filter((word, index) => word !== "" && !isFiller(word, index));
}

/**
 * Returns a record's normalised wording. "Always squash the migrations." and "squash migrations"
 * both give `squash migrations`.
 */
export function normalisedWording(title: string, body: string): string {
  const [titleWords, bodyWords] = [significantWords(title), significantWords(body)];
  // A record that was saved without a title has its first sentence as the title. Count it once.
  const words = titleWords.every((word, index) => word === bodyWords[index])
    ? bodyWords
    : [...titleWords, ...bodyWords];
  const rest = words.splice(MAX_WORDS);
  return [...words, ...rest.length > 0 ? [checksum(rest.join(" "))] : []].join(" ");
}
