/** Gives records in other languages the terms by which similar records are found. */
import { termsOf } from "../terms.ts";
import { foreignWords } from "./detect.ts";
import { mayBeForeign } from "./english.ts";
import { partsOf } from "./spelling.ts";
import type { TaggedWord } from "./tagged_words.ts";

function wordsWithLanguage(text: string): TaggedWord[] {
  return mayBeForeign(text)
    ? foreignWords(text).filter(({ languages }) => languages.length > 0)
    : [];
}

/**
 * Returns a version of `termsOf` for comparing `texts`, which also stems the words of other
 * languages and drops their stop words. A word gets its language from the first text that shows
 * one, so that the word gives the same term in a text that is too short to show a language. Returns
 * `termsOf` itself if none of the `subjects` shows a language.
 */
export async function comparableTerms(
  texts: string[],
  subjects: string[],
): Promise<(text: string) => string[]> {
  if (!subjects.some((text) => wordsWithLanguage(text).length > 0)) return termsOf;
  const words = texts.flatMap(wordsWithLanguage);
  const { stemsOf } = await import("./stemmers.ts");
  const stems = new Map<string, string[]>();
  for (const { word, languages: [language = ""], isStopWord } of words) {
    if (!stems.has(word)) stems.set(word, isStopWord ? [] : stemsOf(word, language).slice(0, 1));
  }
  return (text) => {
    if (!mayBeForeign(text)) return termsOf(text);
    return text.split(" ").flatMap((word) => {
      const parts = partsOf(word);
      return parts.every((part) => stems.has(part))
        ? parts.flatMap((part) => stems.get(part) ?? [])
        : termsOf(word);
    });
  };
}
