/**
 * Connects the indexes to languages other than English. Every text is indexed by its usual terms,
 * and a text in another language by its tagged words as well. Word lists and stemmers are loaded
 * only for such a text, and for a query that may match one.
 */
import type { Database } from "../../system/sqlite.ts";
import { hasMatch } from "./database.ts";
import type { AdaptedQuery, TextQuery } from "./word_forms.ts";

/** Indexed with each text whose language was recognised. */
export const FOREIGN_MARKER = "§foreign";
/** Indexed with each record that is too terse to show its language. */
export const TERSE_MARKER = "§terse";

/** Fits a query to the languages in an index. For an index of English texts, nothing changes. */
export async function adaptQuery(database: Database, query: TextQuery): Promise<AdaptedQuery> {
  const markers = query.isPrompt ? FOREIGN_MARKER : `${FOREIGN_MARKER} OR ${TERSE_MARKER}`;
  // The character ranges are those of other alphabets, and of Chinese, Japanese and Korean.
  const isNeeded = /[\xc0-\u1fff\u3040-\ud7af]/.test(query.text) || hasMatch(database, markers);
  return isNeeded && query.terms.length > 0
    ? await (await import("./word_forms.ts")).adaptToVocabulary(database, query)
    : { terms: query.terms };
}
