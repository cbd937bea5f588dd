/**
 * A cheap test that keeps English text away from the word lists of other languages. The prompt hook
 * always loads this module, so keep it small.
 */

/** Common English words that are rare in other languages. */
const ENGLISH_WORDS =
  /\b(?:the|and|of|to|is|are|be|for|with|without|that|this|from|it|its|we|you|your|they|not|have|does|can|must|should|never|always|only|uses?|too|when|what|which|why|how|if|or|but|by|at|after|before)\b/gi;
/** Common words of the languages that share some of the words above, as Dutch shares "is". */
const TELLTALE_WORDS = /(?:^| )(?:de|het|een|niet|og|er|ikke|nie|je|se|az|nem|que|und|ist) /i;
/** Letters with diacritics, and the alphabets from Greek to Vietnamese. */
const FOREIGN_LETTER = /[\xc0-\xd6\xd8-\xf6\xf8-\u1fff]/;

export const countEnglishWords = (text: string): number => text.match(ENGLISH_WORDS)?.length ?? 0;

const countWords = (text: string): number => text.match(/[a-z]{2}[,.?]?(?:\s|$)/g)?.length ?? 0;

export const hasForeignLetter = (text: string): boolean => FOREIGN_LETTER.test(text);

export const sentencesOf = (text: string): string[] => text.split(/\n|[.!?:] /);

/**
 * Whether a text may hold a language other than English: the text has foreign letters or words,
 * too few common English words, or a long sentence with none.
 */
export function mayBeForeign(text: string): boolean {
  return hasForeignLetter(text) || TELLTALE_WORDS.test(text) ||
    countWords(text) > 10 * countEnglishWords(text) ||
    sentencesOf(text).some((sentence) =>
      sentence.search(ENGLISH_WORDS) < 0 && countWords(sentence) > 8
    );
}
