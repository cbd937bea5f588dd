/** Looks up tokens in the session index, with FTS5's query language. */
import type { Database } from "../../system/sqlite.ts";
import type { WordForms } from "../terms.ts";
import { cachedStatement, selectIds } from "./database.ts";
import type { Vocabulary } from "./word_forms.ts";

/**
 * Builds an FTS5 query for rows that have any of `tokens` and none of `excluded`. Quoting keeps a
 * token from being read as syntax.
 */
function ftsQueryForAny(tokens: string[], excluded?: string[]): string {
  const anyToken = `(${tokens.map((token) => `"${token.replaceAll('"', '""')}"`).join(" OR ")})`;
  return excluded ? `(${anyToken} NOT ${ftsQueryForAny(excluded)})` : anyToken;
}

/** Builds an FTS5 query for rows that contain every term, in any of its forms. */
export function ftsQueryForAll(terms: string[], forms?: WordForms): string {
  return terms.map((term) =>
    ftsQueryForAny([term, ...forms?.alternatives.get(term) ?? []], forms?.exclusions.get(term))
  ).join(" AND ");
}

export function sessionVocabulary(database: Database): Vocabulary {
  return {
    tokensWithPrefix: (prefix) =>
      cachedStatement(
        database,
        "SELECT term AS token, doc AS textCount FROM vocabulary WHERE term BETWEEN ? AND ?",
      ).all(prefix, `${prefix}\uffff`) as ReturnType<Vocabulary["tokensWithPrefix"]>,
    textCount: (token) =>
      selectIds(database, "SELECT doc AS id FROM vocabulary WHERE term = ?", token)[0] ?? 0,
    hasText: (tokens, excluded) =>
      selectIds(
        database,
        "SELECT rowid AS id FROM words(?) LIMIT 1",
        ftsQueryForAny(tokens, excluded),
      ).length > 0,
  };
}
