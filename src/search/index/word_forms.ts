/** Finds, in an index's vocabulary, the other forms of the words of a query. */
import { hasForeignLetter, mayBeForeign } from "../languages/english.ts";
import { baseSpelling, foldWord, partsOf } from "../languages/spelling.ts";
import { parseToken, type TaggedWord, tokenPrefix } from "../languages/tagged_words.ts";
import { termsOfWord, type WordForms, wordPattern } from "../terms.ts";

const MAX_FORMS_PER_WORD = 100;
const MIN_STEM_LETTERS = 3;
/** How many times more texts must have a word than its forms, for the word to count as English. */
const ENGLISH_MAJORITY = 10;
/** Stop words that are English words too, such as "die" and "bald", are short. */
const MAX_AMBIGUOUS_LETTERS = 4;
/**
 * Keeps an English prompt from loading the stemmers for every word that starts like a foreign word.
 */
const MIN_SHARED_WITH_ENGLISH_PROMPT = 5;
/** The languages that are tried when neither the query nor the text shows its language. */
const GUESSED_LANGUAGES = ["de", "es", "fr", "pt", "it", "nl", "sv", "tr"];
/** A guess needs a long stem and no English ending, because a terse text may well be English. */
const MIN_GUESSED_STEM_LETTERS = 6;
const ENGLISH_ENDING = /(?:ers?|ors?|est|ed|ly|al|[ae]nt|ive)$/;

/** The tokens of an index, of either records or messages. */
export interface Vocabulary {
  /** Returns the tokens that start with `prefix`, in order, and how many texts have each. */
  tokensWithPrefix(prefix: string): { token: string; textCount: number }[];
  /** Returns how many texts have a token. */
  textCount(token: string): number;
  /** Whether some text has any of `tokens`, and none of `excluded`. */
  hasText(tokens: string[], excluded?: string[]): boolean;
}

export interface TextQuery {
  /** The query as it was typed. */
  text: string;
  terms: string[];
  /** Whether the text is a prompt, for which a wrong match is worse than none. */
  isPrompt?: boolean;
}

export interface AdaptedQuery {
  /** The query's terms, without the stop words of other languages. */
  terms: string[];
  forms?: WordForms;
  /** The terms that are known to be words of another language. */
  foreignTerms?: Set<string>;
}

type VocabularyWord = TaggedWord & { token: string; textCount: number };

interface QueryWord {
  word: string;
  term: string;
  /** The tagged words in the index that start like the word. */
  neighbours: VocabularyWord[];
}

/** Whether two words agree in the first half of the shorter word, and in at least `letters`. */
function startAlike(a: string, b: string, letters = 0): boolean {
  const [first, second] = [baseSpelling(a), baseSpelling(b)];
  const length = Math.max(letters, Math.ceil(Math.min(first.length, second.length) / 2));
  return first.slice(0, length) === second.slice(0, length);
}

/** Returns the words of a query that give one of its terms, with their neighbours in the index. */
function queryWords(vocabulary: Vocabulary, { text, terms, isPrompt }: TextQuery): QueryWord[] {
  const sharedLetters = isPrompt && !mayBeForeign(text) ? MIN_SHARED_WITH_ENGLISH_PROMPT : 0;
  const words = new Set(text.match(wordPattern(text))?.flatMap(partsOf));
  return [...words].flatMap((word) => {
    const [term = "", ...more] = termsOfWord(word);
    if (more.length > 0 || !terms.includes(term)) return [];
    const neighbours = vocabulary.tokensWithPrefix(tokenPrefix(word))
      .map(({ token, textCount }) => ({ ...parseToken(token), token, textCount }))
      .filter((neighbour) => startAlike(word, neighbour.word, sharedLetters));
    return { word, term, neighbours };
  });
}

/**
 * Returns the neighbours that are forms of a word. A neighbour is stemmed in the languages of its
 * text, or else in those of the query's word. With `mayGuess`, common languages are tried where
 * both are unknown.
 */
async function formsOf(
  { word, term, neighbours }: QueryWord,
  queryLanguages: string[],
  mayGuess: boolean,
): Promise<VocabularyWord[]> {
  // The index may know the word's language, and the diacritics that the query left off.
  const occurrences = neighbours.filter((other) => foldWord(other.word) === foldWord(word));
  const spellings = new Set([word, ...occurrences.map((other) => other.word)]);
  const ownLanguages = [...queryLanguages, ...occurrences.flatMap(({ languages }) => languages)];
  const candidates = neighbours.filter((other) =>
    !other.isStopWord && termsOfWord(other.word)[0] !== term
  );
  const forms = new Set<string>();
  for (const other of candidates) {
    const known = other.languages.length > 0 ? other.languages : [...new Set(ownLanguages)];
    const isGuess = known.length === 0;
    const minLetters = isGuess ? MIN_GUESSED_STEM_LETTERS : MIN_STEM_LETTERS;
    if (
      isGuess && !(mayGuess && startAlike(word, other.word, minLetters - 1) &&
        !ENGLISH_ENDING.test(word) && !ENGLISH_ENDING.test(other.word))
    ) continue;
    const { differInEnding, stemsOf } = await import("../languages/stemmers.ts");
    const sharesStem = (language: string): boolean => {
      const stems = stemsOf(other.word, language).filter(({ length }) => length >= minLetters);
      return differInEnding(word, other.word, language) ||
        [...spellings].some((spelling) =>
          stemsOf(spelling, language).some((stem) => stems.includes(stem))
        );
    };
    if ((isGuess ? GUESSED_LANGUAGES : known).some(sharesStem)) forms.add(other.word);
  }
  // A form counts in terse texts too, once any text has shown its language.
  return candidates.filter((other) => forms.has(other.word)).slice(0, MAX_FORMS_PER_WORD);
}

/**
 * Whether a word is best taken as English: no foreign text has the word, and far more texts have
 * the word than its supposed forms. One French message must not change the results for "commit".
 */
function isEnglishHere(
  { word, neighbours }: QueryWord,
  textCount: number,
  forms: VocabularyWord[],
): boolean {
  const isInForeignText = neighbours.some((other) =>
    other.word === word && other.languages.length > 0
  );
  const formCount = forms.reduce((count, form) => count + form.textCount, 0);
  return !isInForeignText && !hasForeignLetter(word) && textCount >= ENGLISH_MAJORITY * formCount;
}

/**
 * Fits a query to the languages of the texts in an index.
 *
 * A short query does not show its language, but the indexed texts do. "Rechnungen" is therefore
 * compared with the tagged words that start alike, each stemmed in its own language, and so also
 * matches the German "Rechnung". Stop words are removed from a query that shows its language. In
 * any other query, a word such as "die" matches only the texts in which it is not a stop word.
 */
export async function adaptToVocabulary(
  vocabulary: Vocabulary,
  query: TextQuery,
): Promise<AdaptedQuery> {
  const { text, isPrompt } = query;
  const words = queryWords(vocabulary, query);
  const isNearForeignText = words.some(({ neighbours }) =>
    neighbours.some(({ languages }) => languages.length > 0)
  );
  const shown = hasForeignLetter(text) || /[\u3040-\ud7af]/.test(text) ||
      (isNearForeignText && mayBeForeign(text))
    ? (await import("../languages/filler.ts")).withoutFiller(text, isPrompt)
    : undefined;
  const significant = new Set(query.terms.filter((term) => shown?.terms.has(term) ?? true));
  const alternatives = new Map<string, string[]>();
  const exclusions = new Map<string, string[]>();
  const aliases = new Map<string, string>();
  for (const queryWord of words.filter(({ term }) => significant.has(term))) {
    const { word, term, neighbours } = queryWord;
    const asStopWord = neighbours.filter((other) =>
      other.isStopWord && foldWord(other.word) === foldWord(word)
    ).map(({ token }) => token);
    if (asStopWord.length > 0 && word.length <= MAX_AMBIGUOUS_LETTERS) {
      exclusions.set(term, asStopWord);
      if (!vocabulary.hasText([term], asStopWord)) significant.delete(term);
      continue;
    }
    if (neighbours.length === 0) continue;
    const textCount = vocabulary.textCount(term);
    const forms = await formsOf(queryWord, shown?.languages ?? [], !isPrompt && textCount === 0);
    if (isEnglishHere(queryWord, textCount, forms)) continue;
    for (const form of forms) {
      alternatives.set(term, [...alternatives.get(term) ?? [], form.token]);
      const [alias] = termsOfWord(form.word);
      if (alias && !query.terms.includes(alias) && !aliases.has(alias)) aliases.set(alias, term);
    }
  }
  // A person who searches for nothing but stop words means those words.
  if (significant.size === 0 && !isPrompt) return { terms: query.terms };
  return {
    terms: [...significant],
    forms: { aliases, alternatives, exclusions },
    foreignTerms: shown?.foreignTerms,
  };
}
