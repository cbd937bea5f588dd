/** Reduces the words of other languages to their stems, with the Snowball algorithms. */
// @ts-types="@types/snowball-stemmers"
import { newStemmer, type Stemmer } from "snowball-stemmers";
import { foldUmlauts, foldWord, withoutArticle } from "./spelling.ts";

/** The algorithm for each language. Some languages borrow the algorithm of a close relative. */
const ALGORITHMS: Record<string, string> = {
  af: "dutch",
  ar: "arabic",
  bg: "russian",
  ca: "catalan",
  cs: "czech",
  da: "danish",
  de: "german",
  es: "spanish",
  eu: "basque",
  fi: "finnish",
  fr: "french",
  ga: "irish",
  gl: "portuguese",
  hu: "hungarian",
  hy: "armenian",
  it: "italian",
  nb: "norwegian",
  nl: "dutch",
  pt: "portuguese",
  ro: "romanian",
  ru: "russian",
  sk: "czech",
  sl: "slovene",
  sv: "swedish",
  ta: "tamil",
  tr: "turkish",
  uk: "russian",
};

/**
 * The algorithms recognise some endings only with their diacritics. These functions take a word
 * without diacritics, and return the spelling that the algorithm expects.
 */
const RESPELLINGS: Record<string, (folded: string) => string> = {
  ar: withoutArticle,
  de: foldUmlauts,
  es: (word) => word.replace(/ion$/, "ión"),
  fr: (word) => word.replace(/ee(s?)$/, "ée$1"),
  it: (word) => word.replace(/ita$/, "ità"),
  // The algorithm also keeps "-ão" apart from its plural "-ões".
  pt: (word) => word.replace(/(?:aos?|[ao]es)$/, "ão").replace(/cão$/, "ção"),
};

const stemmers = new Map<string, Stemmer>();

/**
 * Returns the stems of a lower-case word, without diacritics. Two words are forms of one word if
 * they share a stem. The first stem is the same whether or not the word was typed with diacritics.
 * An algorithm may take more from one form than from another ("удалить" gives "удал", and "удалять"
 * gives "удаля"), so the word itself and the stems of its stems are included.
 */
export function stemsOf(word: string, language: string): string[] {
  const folded = foldWord(word);
  const algorithm = ALGORITHMS[language];
  if (!algorithm) return [folded];
  const stemmer = stemmers.get(algorithm) ?? newStemmer(algorithm);
  stemmers.set(algorithm, stemmer);
  const spellings = new Set([RESPELLINGS[language]?.(folded) ?? folded, word.replaceAll("ё", "е")]);
  const stems = [...spellings].map((spelling) => stemmer.stem(spelling));
  const shorterStems = stems.map((stem) => stemmer.stem(stem)).filter(({ length }) => length > 3);
  return [...stems, ...shorterStems, folded].map(foldWord);
}

/** Languages with many endings, and with no algorithm or an algorithm that misses common forms. */
const POORLY_STEMMED = "bg bn el et fi gu hi hr lt lv mr pl sk uk".split(" ");

/**
 * Whether two words of a poorly stemmed language seem to differ only in their endings. The words
 * must share five letters, and all but two letters of the shorter word: "рахунок" and "рахунки".
 * After six shared letters, the longer word may have a long ending: "tarkastus" and
 * "tarkastuksessa".
 */
export function differInEnding(a: string, b: string, language: string): boolean {
  if (!POORLY_STEMMED.includes(language)) return false;
  const [first, second] = [foldWord(a), foldWord(b)];
  let shared = 0;
  while (shared < first.length && first[shared] === second[shared]) shared++;
  const endings = [first.length - shared, second.length - shared];
  return shared >= 5 && Math.min(...endings) <= 2 &&
    Math.max(...endings) <= (shared > 5 ? shared : 2);
}
