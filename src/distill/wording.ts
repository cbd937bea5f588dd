/** Reads the wording of the user's sentences: their subject, and whether they state a wish. */
import { isEverydayTerm, termsIn } from "../provenance/message_subject.ts";
import { termsOf } from "../search/terms.ts";
import type { RecordSummary } from "../vault/records/record.ts";

/** Wording that suggests a permanent rule, in several languages. */
const RULE_WORDING = new RegExp(
  "\\b(?:never(?! ?mind)|always|from now on|going forward|every ?time|each time|whenever|" +
    "remember(?: to| that|(?=[:,]))|keep in mind|don['’]?t (?:forget|ever)|convention is|as a rule|" +
    "we (?:use|only|don['’]?t use|do not use)|i (?:told you|prefer|(?:\\w+ )?value|hate)|stop \\w+ing|" +
    "no longer (?:use|want)|immer|niemals|nie|toujours|jamais|siempre|nunca|sempre)\\b|" +
    "(?:^|[.,;] |\\b(?:you|please) )in (?:the )?future\\b|всегда|никогда|总是|永远|以后|必ず|今後|항상",
  "i",
);
/** Matches a rule's wording where it describes or asks: "it always fails", "can we use a map?". */
const DESCRIPTION = new RegExp(
  "\\b(?:(?:is|are|was|were|it|it['’]s|they|has|have) (?:always|never)|" +
    "(?:always|never) (?:actually |really )?(?:\\w+(?:[^su\\W]s|[^e\\W]ed)|got|saw|been|had)|" +
    "(?:can|could|should|if|do|when) we (?:use|only))\\b|(?:always|never)(?=[\"'”]|$)",
  "gi",
);

export const soundsLikeRule = (text: string): boolean =>
  RULE_WORDING.test(text.replace(DESCRIPTION, ""));

const POLITE_OPENING =
  /^(?:(?:ok(?:ay)?|yes|yeah|great|good|nice|thanks|so|and|but|also|then|now|oh|hmm+|please|actually|just|again|i think)\b[\s,.!]*)+/i;

export const withoutPoliteOpening = (text: string): string => text.replace(POLITE_OPENING, "");

/** Whether a sentence opens with a question word. "Why not add a test?" makes a suggestion. */
export const opensWithQuestionWord = (sentence: string): boolean =>
  /^(?:why(?! not| don['’]?t)|what|how|where|which|who)\b/i.test(withoutPoliteOpening(sentence));

const ASKS_FOR_WORK =
  /^(?:(?:can|could|would|will) we|why (?:not|don['’]?t))\b|(?<!\b(?:why|what|how|where) )\b(?:(?:can|could|would|will) you|you (?:mind|could)|please)\b/i;

/** Whether a sentence asks for information. "Before that, can you add a test?" asks for work. */
export function asksForInformation(sentence: string): boolean {
  if (opensWithQuestionWord(sentence)) return true;
  const opening = withoutPoliteOpening(sentence);
  return !ASKS_FOR_WORK.test(opening) &&
    /[?？]\s*$|^(?:is|are|was|does|did|do (?:we|you|i))\b/i.test(opening);
}

export const isNegative = (text: string): boolean =>
  /\b(?:no|not|never|stop|avoid|without|instead|dont)\b|n['’]t\b/i.test(text);

export const isProhibition = (text: string): boolean =>
  /^(?:no (?!need)|(?:don['’]?t|do not|never|stop|avoid) (?!forget))/i.test(
    withoutPoliteOpening(text.trim()),
  );

/** Words that only make a request polite, urgent or lasting. */
const FILLER =
  `ok okay yes yeah great good nice thanks let lets need want like make sure go ahead now
  still well think always never dont remember forget ensure must time every afterwards maybe actually
  get thing something one way try stop instead avoid without fully properly feel free`;
let fillerTerms: Set<string> | undefined;

/** How much an everyday word such as "run" counts, where any other word counts 1. */
const EVERYDAY_WEIGHT = 0.35;

/** Terms, each with how much it says about the subject. */
export type WeightedTerms = Map<string, number>;

const withoutAddresses = (text: string): string =>
  text.replace(/https?:\/\/\S+|(?<=\])\([^\s)]*\)/g, "")
    .replace(/(?<!\S)\S*\/(?=[\w-]+\.\w)/g, "").replace(/(?<=\w)\.[a-z]{2,4}\b/g, "");

/** Matches a number, and the grammar of Japanese and single characters of Chinese words. */
const NO_SUBJECT = /^(?:\d+|[\u30a0-\u9fff]|.?[\u3040-\u309f].?)$/;

/** Returns a text's terms. A tool and its verb give one term: "linter" and "lint". */
export function subjectTerms(text: string): WeightedTerms {
  const filler = fillerTerms ??= new Set(termsOf(FILLER));
  return new Map(
    termsIn(withoutAddresses(text)).filter((term) => !filler.has(term) && !NO_SUBJECT.test(term))
      .map((
        term,
      ) =>
        isEverydayTerm(term)
          ? [term, EVERYDAY_WEIGHT]
          : [term.replace(/(?<=\w{3})(\w)\1?er$/, "$1"), 1]
      ),
  );
}

/**
 * Like `subjectTerms`, but a compound name is one term. Two requests that only name the same
 * `sessionDetailsPanel` would otherwise seem to share four terms.
 */
export const wholeWordTerms = (text: string): WeightedTerms =>
  subjectTerms(withoutAddresses(text).replace(/(?<=\w)[-_:/](?=\w)/g, "").toLowerCase());

export const recordTerms = ({ title, wording = "" }: RecordSummary): WeightedTerms =>
  subjectTerms(`${title} ${wording}`);

export function totalWeight(terms: WeightedTerms, within: WeightedTerms = terms): number {
  let total = 0;
  for (const [term, weight] of terms) if (within.has(term)) total += weight;
  return total;
}

export const distinctiveTerms = (terms: WeightedTerms): string[] =>
  [...terms].flatMap(([term, weight]) => weight > EVERYDAY_WEIGHT ? term : []);
