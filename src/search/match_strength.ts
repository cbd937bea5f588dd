/** Judges whether texts match a query well enough to act on the match without asking. */
import type { Query } from "./query.ts";
import { termExtractorFor, termsOf, termWeight } from "./terms.ts";

/** Words with which people refer to any piece of work, and which do not tell one from another. */
const GENERIC_TERMS = new Set(termsOf(
  `work task job session conversation chat thread stuff one continue resume carry pick back finish
  start left please old earlier previous last latest today yesterday week month day ago morning
  fix add make change update implement support bug issue problem feature`,
));
/** How many consecutive terms of a message count as one part: about a sentence or two. */
const NEARBY_TERMS = 20;
/** The shortest query term that counts as an abbreviation, such as `auth` for `authentication`. */
const MIN_ABBREVIATION_LETTERS = 4;
/** The shortest term of a text that counts as an abbreviation, such as `config`. */
const MIN_TEXT_ABBREVIATION_LETTERS = 6;

const isSameWord = (wanted: string, found: string): boolean =>
  wanted === found || (wanted.length >= MIN_ABBREVIATION_LETTERS && found.startsWith(wanted)) ||
  (found.length >= MIN_TEXT_ABBREVIATION_LETTERS && wanted.startsWith(found));

/**
 * Whether a work's subject and one part of a message together have more than half of the query's
 * specific words: both of two, two of three, three of four. Words that are far apart do not add up,
 * because a long session has almost every word somewhere. If the query has only generic words,
 * those words count.
 */
export function isStrongMatch(
  { terms, forms }: Query,
  subject: string[],
  message: string,
): boolean {
  const specificTerms = terms.filter((term) => termWeight(term) === 1 && !GENERIC_TERMS.has(term));
  const wantedTerms = specificTerms.length > 0 ? specificTerms : terms;
  const termsIn = termExtractorFor(terms, forms);
  const [subjectTerms, messageTerms] = [subject.flatMap(termsIn), termsIn(message)];
  const has = (found: string[], wanted: string): boolean =>
    found.some((term) => isSameWord(wanted, term));
  const notInSubject = wantedTerms.filter((term) => !has(subjectTerms, term));
  const isEnough = (part: string[]): boolean =>
    notInSubject.filter((term) => !has(part, term)).length < wantedTerms.length / 2;
  return isEnough([]) ||
    messageTerms.some((term, start) =>
      term !== "" && isEnough(messageTerms.slice(start, start + NEARBY_TERMS))
    );
}
