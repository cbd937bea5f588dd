/**
 * Connects the indexes to languages other than English. Every text is indexed by its usual terms,
 * and a text in another language by its tagged words as well. Word lists and stemmers are loaded
 * only for such a text, and for a query that may match one.
 */
import type { AdaptedQuery, TextQuery, Vocabulary } from "./word_forms.ts";

/** Indexed with each text whose language was recognised. */
export const FOREIGN_MARKER = "§foreign";
/** Indexed with each record that is too terse to show its language. */
export const TERSE_MARKER = "§terse";

/** Fits a query to the languages in an index. For an index of English texts, nothing changes. */
export async function adaptQuery(vocabulary: Vocabulary, query: TextQuery): Promise<AdaptedQuery> {
  const markers = query.isPrompt ? [FOREIGN_MARKER] : [FOREIGN_MARKER, TERSE_MARKER];
  // The character ranges are those of other alphabets, and of Chinese, Japanese and Korean.
  const isNeeded = /[\xc0-\u1fff\u3040-\ud7af]/.test(query.text) || vocabulary.hasText(markers);
  return isNeeded && query.terms.length > 0
    ? await (await import("./word_forms.ts")).adaptToVocabulary(vocabulary, query)
    : { terms: query.terms };
}
