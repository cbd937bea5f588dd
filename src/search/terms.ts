/** Splits text into the stemmed terms that the index stores and that queries look up. */
import { stemmer } from "stemmer";
import { cachedByWord } from "../text/word_cache.ts";

const STOP_WORDS = new Set(
  (`a about after again all also am an and any are as at be because been before being both but by
  can could did do does doing don for from had has have having he her here hers him his how i if in
  into is it its just me more most my no nor not of on once only or other our ours out over own
  please really s same she should so some such t than that the their theirs them then there these
  they this those through to too until up us very was we were what when where which while who whom
  why will with would you your yours`).split(/\s+/),
);

export const isEnglishStopWord = (word: string): boolean => STOP_WORDS.has(word);

/** Irregular forms with their base words, which a suffix stemmer cannot derive. */
const IRREGULAR = new Map(
  (`began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build came:come
  caught:catch children:child chose:choose chosen:choose drew:draw drawn:draw drove:drive
  driven:drive ate:eat eaten:eat fell:fall fallen:fall felt:feel flew:fly forgot:forget
  forgotten:forget found:find froze:freeze frozen:freeze gave:give given:give gone:go went:go
  got:get gotten:get grew:grow grown:grow heard:hear held:hold hid:hide hidden:hide hung:hang
  indices:index kept:keep knew:know known:know led:lead lost:lose made:make meant:mean met:meet
  paid:pay ran:run rewrote:rewrite rewritten:rewrite said:say saw:see seen:see sent:send
  shown:show slept:sleep sold:sell spent:spend spoke:speak spoken:speak stood:stand taken:take
  took:take taught:teach thought:think threw:throw thrown:throw told:tell won:win wrote:write
  written:write`).split(/\s+/).map((pair) => pair.split(":") as [string, string]),
);

const MAX_TERM_CHARS = 64;
const ASCII_WORDS = /[A-Za-z0-9]+(?:[_.'-][A-Za-z0-9]+)*/g;
/** The character ranges of Japanese, Chinese, Korean and Thai. */
const IDEOGRAPHIC = "\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\u0e00-\\u0e7f";
const UNSPACED = new RegExp(`^[${IDEOGRAPHIC}]`);
let unicodeWords: RegExp | undefined;

/**
 * Returns a pattern that matches the words of `text`. ASCII text gets a simpler pattern, because
 * Unicode classes are slow to compile.
 */
export function wordPattern(text: string): RegExp {
  if (!/[^ -~\s]/.test(text)) return ASCII_WORDS;
  const letters = `(?:(?![${IDEOGRAPHIC}])[\\p{L}\\p{N}\\p{M}]){1,200}`;
  return unicodeWords ??= new RegExp(`[${IDEOGRAPHIC}]+|${letters}(?:[_.'’-]${letters})*`, "gu");
}

function stem(word: string): string {
  return (/^[a-z]{3,40}$/.test(word) ? stemmer(IRREGULAR.get(word) ?? word) : word)
    .slice(0, MAX_TERM_CHARS);
}

/**
 * Splits text in a script without spaces into overlapping character pairs. Single characters can be
 * added, so that one-character words are found.
 */
function pairsOf(run: string, withSingles: boolean): string[] {
  const pairs = Array.from({ length: run.length - 1 }, (_, at) => run.slice(at, at + 2));
  return withSingles || run.length === 1 ? [...pairs, ...run] : pairs;
}

/**
 * Returns the terms of one word: `retryCount` gives `retri`, `count` and `retrycount`.
 * `termsOfWord` is the cached version.
 */
export function splitWord(word: string): string[] {
  if (UNSPACED.test(word)) return pairsOf(word, true);
  if (/^[A-Z]?[a-z0-9]+$/.test(word)) {
    const lower = word.toLowerCase();
    return STOP_WORDS.has(lower) ? [] : [stem(lower)];
  }
  // Remove accents, contractions such as "don't", and endings such as "'s".
  const plain = word.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC")
    .replace(/^\w{1,6}n['’]t$|['’](?:s|d|m|re|ve|ll)$/i, "");
  const parts = plain.replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, "$1$2 ")
    .toLowerCase().replaceAll("ß", "ss").split(/[ _.'’-]/).filter((part) => part !== "");
  const terms = parts.filter((part) => !STOP_WORDS.has(part)).map(stem);
  // Add the joined form, which is the same for `retry_count`, `retryCount` and `retry-count`.
  return parts.length > 1 ? [...terms, stem(parts.join(""))] : terms;
}

export const termsOfWord = cachedByWord(splitWord);

/** Returns the terms of a text, in order and including duplicates. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const word of text.match(wordPattern(text)) ?? []) {
    for (const term of termsOfWord(word)) terms.push(term);
  }
  return terms;
}

/** The forms that a query's words have in the texts of other languages in one index. */
export interface WordForms {
  /** The query term that each other form's term stands for: `rechnung` for `rechnungen`. */
  aliases: Map<string, string>;
  /** For each query term, the tokens of its other forms. */
  alternatives: Map<string, string[]>;
  /** For each query term, the tokens that mark a text in which the term is only a stop word. */
  exclusions: Map<string, string[]>;
}

/** Returns a fast test that rejects most of the words that cannot produce a term in `wanted`. */
export function wordFilter(wanted: string[]): (word: string) => boolean {
  // Stemming may change a term's last two letters.
  const prefixes = wanted.map((term) => term.slice(0, Math.min(4, Math.max(2, term.length - 2))));
  const mayBeWanted = new RegExp(
    `[^a-z]|^(?:${prefixes.filter((prefix) => /^[a-z]+$/.test(prefix)).join("|")})`,
  );
  return (word) => word.length <= 3 || mayBeWanted.test(word) || IRREGULAR.has(word);
}

/**
 * Returns a faster version of `termsOf`. A word that cannot produce a term in `wanted` is not
 * stemmed, and yields "" to keep its position. Another form of a wanted word yields the wanted
 * term.
 */
export function termExtractorFor(wanted: string[], forms?: WordForms): (text: string) => string[] {
  const mayMatch = wordFilter([...wanted, ...forms?.aliases.keys() ?? []]);
  return (text) => {
    const terms: string[] = [];
    for (const word of text.match(wordPattern(text)) ?? []) {
      if (STOP_WORDS.has(word)) continue;
      if (!mayMatch(word)) terms.push("");
      else terms.push(...termsOfWord(word));
    }
    return forms ? terms.map((term) => forms.aliases.get(term) ?? term) : terms;
  };
}

/** Returns the distinct terms of a query, in order. */
export function queryTerms(text: string): string[] {
  const words = text.match(wordPattern(text)) ?? [];
  const terms = words.flatMap((word) =>
    UNSPACED.test(word) ? pairsOf(word, false) : termsOfWord(word)
  );
  return [...new Set(terms)];
}

/** Stems that frame a question about a past conversation, and are seldom in its answer. */
const FRAMING_STEMS = "kind sort mention sai tell talk discuss describ ask recent like thing".split(
  " ",
);

/** Returns a query term's weight, apart from its rarity. */
export function termWeight(term: string): number {
  return FRAMING_STEMS.includes(term) ? 0.3 : 1;
}

/**
 * Returns BM25's inverse document frequency for a term that occurs in `documentFrequency` of
 * `total` texts.
 */
export function idf(documentFrequency: number, total: number): number {
  return Math.log(
    1 + (Math.max(total, documentFrequency) - documentFrequency + 0.5) / (documentFrequency + 0.5),
  );
}
