/** Cuts the snippet for a search hit, and highlights the matching words. */
import { withoutBoldMarkers } from "../text/bold.ts";
import { oneLine, sanitiseForModel } from "../text/sanitise.ts";
import { termsOfWord, wordFilter, type WordForms, wordPattern } from "./terms.ts";

const SNIPPET_CHARS = 220;
/** How much text is shown before the first match. */
const LEAD_CHARS = 50;

/** Returns the positions of the query's terms in a text. */
function findTerms(text: string, terms: string[]): { from: number; to: number; term: string }[] {
  const mayMatch = wordFilter(terms);
  return [...text.matchAll(wordPattern(text))].flatMap(({ 0: word, index }) => {
    if (!mayMatch(word)) return [];
    const matchedTerms = termsOfWord(word).filter((term) => terms.includes(term));
    const [term] = matchedTerms;
    if (term === undefined) return [];
    // In a script without spaces, the "word" is a whole clause, so highlight only the matching
    // characters.
    const at = term.charCodeAt(0) > 0xe00 ? word.indexOf(term) : -1;
    if (at < 0) return { from: index, to: index + word.length, term };
    let end = at + term.length;
    while (matchedTerms.includes(word.slice(end - 1, end + 1))) end++;
    return { from: index + at, to: index + Math.min(end, word.length), term };
  });
}

/** Returns the part of a text with the most distinct query terms, with each match between `**`. */
export function snippetOf(fullText: string, terms: string[], forms?: WordForms): string {
  const text = sanitiseForModel(withoutBoldMarkers(oneLine(fullText, 1 << 18)));
  const matches = findTerms(text, [...terms, ...forms?.aliases.keys() ?? []]).slice(0, 200);
  const matchesInWindow = (start: number) =>
    matches.filter(({ from, to }) => from >= start && to <= start + SNIPPET_CHARS);
  const distinctTermsInWindow = (start: number): number =>
    new Set(matchesInWindow(start).map(({ term }) => term)).size;
  let start = 0;
  for (const { from } of matches) {
    const space = text.indexOf(" ", from - LEAD_CHARS);
    const candidate = from <= LEAD_CHARS
      ? 0
      : space >= 0 && space < from
      ? space + 1
      : from - LEAD_CHARS;
    if (distinctTermsInWindow(candidate) > distinctTermsInWindow(start)) start = candidate;
  }
  let snippet = start > 0 ? "…" : "";
  let at = start;
  for (const { from, to } of matchesInWindow(start)) {
    snippet += `${text.slice(at, from)}**${text.slice(from, to)}**`;
    at = to;
  }
  const end = start + SNIPPET_CHARS;
  return (snippet + text.slice(at, end) + (end < text.length ? "…" : "")).toWellFormed();
}
