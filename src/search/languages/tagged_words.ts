/**
 * A tagged word is how the index stores a word of another language, beside the word's usual term.
 * "Rechnungen" in a German sentence is stored as `¶rec¶rechnungen¶de¶`. The first field puts the
 * forms of a word next to each other in the index's vocabulary. No word can contain `¶`.
 */
import { baseSpelling } from "./spelling.ts";

export interface TaggedWord {
  /** In lower case, with its diacritics. */
  word: string;
  /** The two-letter codes of the likely languages, best first. Empty if the text was too short. */
  languages: string[];
  isStopWord: boolean;
}

/** Returns the prefix that the tokens of all forms of a word share. */
export const tokenPrefix = (word: string): string => `¶${baseSpelling(word).slice(0, 3)}¶`;

export function formatToken({ word, languages, isStopWord }: TaggedWord): string {
  return `${tokenPrefix(word)}${word}¶${languages.join("")}¶${isStopWord ? "stop" : ""}`;
}

export function parseToken(token: string): TaggedWord {
  const [, , word = "", codes = "", flag] = token.split("¶");
  return { word, languages: codes.match(/../g) ?? [], isStopWord: flag === "stop" };
}
