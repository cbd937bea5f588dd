/** Removes the stop words of a query that is not English. */
import { queryTerms } from "../terms.ts";
import { isCommonWord, withoutUnspacedGrammar } from "./common_words.ts";
import { foreignWords } from "./detect.ts";
import { withoutProseWords } from "./spelling.ts";
import { unspacedStopWords } from "./stop_words.ts";

const UNSPACED_RUN = /[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f]+/g;

/**
 * Scripts without spaces are searched by character pairs. Returns a run's pairs, except those whose
 * characters both belong to stop words: 这个缓存 keeps 个缓 and 缓存, and loses 这个.
 */
function significantPairs(run: string, stopWords: string[]): string[] {
  const isFiller = new Array<boolean>(run.length).fill(false);
  for (const word of stopWords) {
    // A Korean syllable that is a stop word is as often part of a longer word.
    if (word.length === 1 && run.length > 1 && word >= "\uac00") continue;
    for (let at = run.indexOf(word); at >= 0; at = run.indexOf(word, at + 1)) {
      isFiller.fill(true, at, at + word.length);
    }
  }
  return isFiller.slice(0, Math.max(1, run.length - 1))
    .flatMap((_, at) => isFiller.slice(at, at + 2).includes(false) ? run.slice(at, at + 2) : []);
}

interface SignificantTerms {
  terms: Set<string>;
  /** The terms that are known to be words of another language, unlike identifiers and English. */
  foreignTerms: Set<string>;
  /** The languages that the query shows. */
  languages: string[];
}

/** Returns the terms of a query without its stop words. A prompt also loses its common words. */
export function withoutFiller(typed: string, isPrompt = false): SignificantTerms {
  const text = typed.normalize("NFC");
  const words = foreignWords(text).filter(({ languages }) => languages.length > 0);
  const filler = new Set(
    words.filter(({ word, languages, isStopWord }) =>
      isStopWord || (isPrompt && languages.some((language) => isCommonWord(word, language)))
    ).map(({ word }) => word),
  );
  const spaced = withoutProseWords(text, (word) => filler.has(word));
  const pairs = text.match(UNSPACED_RUN)
    ?.flatMap((run) => isPrompt ? withoutUnspacedGrammar(run).split(" ").filter(Boolean) : run)
    .flatMap((run) => significantPairs(run, unspacedStopWords())) ?? [];
  return {
    terms: new Set([...queryTerms(spaced.replace(UNSPACED_RUN, " ")), ...pairs]),
    foreignTerms: new Set([...words.flatMap(({ word }) => queryTerms(word)), ...pairs]),
    languages: [...new Set(words.flatMap(({ languages }) => languages))],
  };
}
