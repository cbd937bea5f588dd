/** Tells which languages a text is written in, by its stop words and its letters. */
import { isEnglishStopWord } from "../terms.ts";
import { countEnglishWords, hasForeignLetter, sentencesOf } from "./english.ts";
import { foldWord, proseWords } from "./spelling.ts";
import { type Language, languagesOf } from "./stop_words.ts";
import type { TaggedWord } from "./tagged_words.ts";

/**
 * Stop words of other languages that are also English words, or names. They support
 * other evidence for a language, and never decide alone.
 */
const ALSO_ENGLISH = new Set(
  `ad ago ah ai akin alt ant april area ate aura bad bald ban bar bare bat begin ben bent bet bin
  biz bland bus ca car care cat cd ci cite col com come comment con cu dank december del dell dev
  die dies dig dine dir dock dog door dos dove drug ed eh elf em end era es eta etc even face far
  fare favor fem fi fin fire fore fun fur go god gore gross gut ha halo ham hat hay hi hit hog id
  ide ii iii ill inn ins io iv ix jest jo ken kit lad lat like link lite lo ls ma mag make man mas
  mast mate may med meg meme men mere met mi min mind mine mint mm mod multi nb net non noon nos
  nova november oh ok okay one op opt os pa pale pan par pas pat per pet pic pie plus poem pole
  post pot pour pre pri primer pro ps qua ram rank rat re rec saga sale sam sans save sea sed
  sedan see sent september sex si sim sin sine sit slab solo son sons store sub sue sun super tack
  tad take tale tan taps tar tel ten tie tied ties till tim todo toe tom ton tons tot ui um un
  under us vain van var vars vase vi via vice vid visa volt wake want war ware ya yo zen`.split(
    /\s+/,
  ),
);

/** A text is tagged with at most this many languages, when the evidence cannot tell them apart. */
const MAX_LANGUAGES = 3;

const isLatin = (word: string): boolean => !/^[\u0370-\u1dff\u1f00-\u1fff]/.test(word);

let latinStopWords: Set<string> | undefined;

/** Whether a word is a stop word in some language of the Latin alphabet, and is not English. */
function isForeignStopWord(word: string): boolean {
  latinStopWords ??= new Set(languagesOf(true).flatMap(({ stopWords }) => [...stopWords]));
  return word.length > 1 && latinStopWords.has(foldWord(word)) && !isEnglishStopWord(word) &&
    !ALSO_ENGLISH.has(word);
}

/** How strongly a list of words points to one language. */
interface Evidence {
  language: Language;
  /** How many of the words are the language's stop words. */
  stopWords: number;
  /** How many distinct stop words among them could not be English. */
  clearStopWords: number;
  /** How many of the words have letters that English lacks and the language has. */
  foreignSpellings: number;
  score: number;
}

/** Returns the evidence for each language of the words' alphabet, strongest first. */
function weighLanguages(words: string[]): Evidence[] {
  const hasLatinWords = isLatin(words[0] ?? "");
  const folded = words.map(foldWord);
  const positions = [...words.keys()];
  const isClear = words.map((word) => !hasLatinWords || isForeignStopWord(word));
  const nonAscii = words.filter(hasForeignLetter);
  return languagesOf(hasLatinWords).map((language) => {
    const found = positions.filter((at) => language.stopWords.has(folded[at] ?? ""));
    const clear = found.filter((at) => isClear[at]);
    const foreignSpellings = nonAscii.filter((word) => language.alphabet.test(word)).length;
    return {
      language,
      stopWords: found.length,
      clearStopWords: new Set(clear.map((at) => folded[at])).size,
      foreignSpellings,
      score: (found.length + clear.length) / 2 + Math.min(1, foreignSpellings) -
        (nonAscii.length - foreignSpellings),
    };
  }).sort((a, b) => b.score - a.score);
}

/** Returns the languages that come close to the best score. */
function likelyLanguages(evidence: Evidence[]): Language[] {
  const possible = evidence.filter((each) => each.clearStopWords + each.foreignSpellings > 0);
  const best = possible[0]?.score ?? 0;
  return possible.filter(({ score }) => score >= best - Math.abs(best) / 4)
    .slice(0, MAX_LANGUAGES).map(({ language }) => language);
}

/** Whether the words of a sentence point more to another language than to English. */
function isForeignSentence(words: string[]): boolean {
  const hints = words.filter((word) => hasForeignLetter(word) || isForeignStopWord(word)).length;
  if (hints === 0) return false;
  const english = words.filter(isEnglishStopWord).length;
  if (hints > english) return true;
  // Words such as "a", "no" and "in" are stop words on both sides.
  return weighLanguages(words).some((each) =>
    each.clearStopWords > 0 && each.stopWords + each.foreignSpellings > english
  );
}

/**
 * Returns the languages of the foreign-looking sentences, or none if the evidence is too thin. A
 * single hint may be a name, so it is enough only if the text has no English stop words.
 */
function latinLanguages(words: string[], englishStopWords: string[]): Language[] {
  if (words.length === 0) return [];
  const evidence = weighLanguages(words);
  const isConvincing = (
    { language, stopWords, clearStopWords, foreignSpellings }: Evidence,
  ): boolean =>
    clearStopWords + Math.min(2, foreignSpellings) >=
      (englishStopWords.every((word) => language.stopWords.has(word)) ? 1 : 2) &&
    stopWords + foreignSpellings >= words.length / 6;
  return evidence.some(isConvincing) ? likelyLanguages(evidence) : [];
}

/** Drops fenced and inline code. */
const withoutCode = (text: string): string => text.replace(/```[^]*?```|`[^`\n]*`/g, " ");

function tag(words: string[], languages: Language[]): TaggedWord[] {
  const codes = languages.map(({ code }) => code);
  const distinct = [...new Set(words)];
  const stopWords = distinct.filter((word) => languages[0]?.stopWords.has(foldWord(word)));
  // A lone stop word of some length may as well be a noun of a related language.
  const certain = new Set(stopWords.filter((word) => stopWords.length > 1 || word.length <= 3));
  return distinct.map((word) => ({ word, languages: codes, isStopWord: certain.has(word) }));
}

/**
 * Returns the distinct words of a text that are not English, each with its likely languages.
 *
 * Developers mix languages, so each sentence is judged apart, and English sentences are left out.
 * The foreign sentences then decide the language together. Sentences with no sign of any language,
 * such as titles, follow the majority. In
 *
 *     Rechnung stornieren
 *     Das geht nur mit `force`. The worker will die.
 *
 * the second sentence is German, so "rechnung" and "stornieren" are German too, and "die" is not.
 * If no sentence shows its language, the words are returned without one. Words in other alphabets
 * are judged apart from those in the Latin alphabet.
 */
export function foreignWords(text: string): TaggedWord[] {
  const sentences: Record<"foreign" | "english" | "unclear" | "otherAlphabet", string[][]> = {
    foreign: [],
    english: [],
    unclear: [],
    otherAlphabet: [],
  };
  for (const sentence of sentencesOf(withoutCode(text.normalize("NFC")))) {
    const words = proseWords(sentence);
    const latinWords = words.filter(isLatin);
    if (latinWords.length < words.length) {
      sentences.otherAlphabet.push(words.filter((word) => !isLatin(word)));
    }
    if (isForeignSentence(latinWords)) sentences.foreign.push(latinWords);
    else if (countEnglishWords(sentence) > 0) sentences.english.push(latinWords);
    else sentences.unclear.push(latinWords);
  }
  const foreign = sentences.foreign.flat();
  const english = sentences.english.flat();
  const other = sentences.otherAlphabet.flat();
  const languages = latinLanguages(
    foreign,
    [...foreign, ...english, ...sentences.unclear.flat()].filter(isEnglishStopWord),
  );
  const unclear = foreign.length >= english.length ? sentences.unclear.flat() : [];
  const isEnglish = languages.length === 0 && (english.length > 0 || other.length > 0);
  // A lone letter of another alphabet is a symbol, such as π.
  const isOtherProse = other.some((word) => word.length > 1);
  return [
    ...isEnglish ? [] : tag([...foreign, ...unclear], languages),
    ...isOtherProse ? tag(other, likelyLanguages(weighLanguages(other))) : [],
  ];
}
