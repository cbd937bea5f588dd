/** Gives the index the extra tokens of a text that is not English. */
import { foreignWords } from "./detect.ts";
import { proseWords } from "./spelling.ts";
import { formatToken } from "./tagged_words.ts";

export interface ForeignTokens {
  tokens: string[];
  /** Whether a language was recognised. If not, the tokens are those of a terse text. */
  hasLanguage: boolean;
  /** The tokens of the words that also occur in the heading. */
  headingTokens: string[];
}

export function foreignTokens(text: string, heading = ""): ForeignTokens {
  const words = foreignWords(text).filter(({ word }) => word.length > 1);
  const inHeading = new Set(proseWords(heading.normalize("NFC")));
  return {
    tokens: words.map(formatToken),
    hasLanguage: words.some(({ languages }) => languages.length > 0),
    headingTokens: words.filter(({ word }) => inHeading.has(word)).map(formatToken),
  };
}
