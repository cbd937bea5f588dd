// Matches a query against stored text, and highlights the matches. A user searches for the text as
// the page shows it, so both ignore case, line breaks, Markdown's markers and the style of quotes.
import { make } from "./elements.js";
import { plainText } from "./prose.js";

const MAX_TERMS = 20;
const EXCERPT = { length: 220, lead: 60, maxLead: 90 };
const DOUBLE_QUOTES = '"“”„«»';
const IGNORED_CHARACTER = `[\`${DOUBLE_QUOTES}]`;
const IGNORED_CHARACTERS = new RegExp(IGNORED_CHARACTER, "g");
/** A phrase in straight, typographic or single curly quotes, or else one word. */
const QUERY_TERM = new RegExp(
  `"([^"]+)"|[${DOUBLE_QUOTES}]([^${DOUBLE_QUOTES}]+)[${DOUBLE_QUOTES}]|‘(.+?)’(?!\\p{L})|[^\\s${DOUBLE_QUOTES}]+`,
  "gu",
);

/** Returns the form of a text in which terms are looked up. */
export function searchKey(text) {
  return plainText(text).replace(IGNORED_CHARACTERS, "").replace(/[‘’]/g, "'")
    .replace(/\s{2,}|[^\S ]/g, " ").toLowerCase();
}

/** Splits a query into terms. Quotes keep a phrase together as one term. */
export function queryTerms(query = "") {
  const terms = [...query.matchAll(QUERY_TERM)]
    .map(([word, ...phrases]) => searchKey(phrases.find(Boolean) ?? word).trim());
  return [...new Set(terms.filter(Boolean))].slice(0, MAX_TERMS);
}

export const countTermsIn = (key, terms) => terms.filter((term) => key.includes(term)).length;
export const hasAllTerms = (key, terms) => terms.every((term) => key.includes(term));

export const textWithError = ({ text, error }) => error ? `${text} → ${error}` : text;
export const searchKeyOfStep = (step) => step.searchKey ??= searchKey(textWithError(step));

/** Returns the steps that contain the most terms, in order, and how many terms that is. */
export function bestMatchingSteps(steps, terms) {
  if (terms.length === 0) return { hits: [], termCount: 0 };
  const counts = steps.map((step) => countTermsIn(searchKeyOfStep(step), terms));
  const termCount = counts.reduce((a, b) => Math.max(a, b), 0);
  return {
    hits: steps.filter((_, index) => termCount > 0 && counts[index] === termCount),
    termCount,
  };
}

/** Returns a pattern that finds the terms in displayed text. The longest term is tried first. */
function termsPattern(terms) {
  const characterPattern = (character) =>
    ({ " ": `\\s(?:\\s|${IGNORED_CHARACTER})*`, "'": "['‘’]" })[character] ??
      `${character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&")}`;
  const alternatives = terms.toSorted((a, b) => b.length - a.length)
    .map((term) => [...term].map(characterPattern).join(`${IGNORED_CHARACTER}*`));
  return new RegExp(alternatives.join("|"), "giu");
}

/** Returns the part of a plain text around its first match, on one line. */
export function excerptOf(text, terms) {
  const line = text.replace(/\s+/g, " ");
  const matchAt = Math.max(0, line.search(termsPattern(terms)));
  const wordStart = line.lastIndexOf(" ", matchAt - EXCERPT.lead) + 1;
  const start = Math.max(wordStart, matchAt - EXCERPT.maxLead);
  const end = start + EXCERPT.length;
  return `${start > 0 ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`;
}

/** Joins an element's text nodes, with a line break between blocks, and gives each node's offset. */
function joinTextNodes(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  let text = "";
  let previousBlock;
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const block = node.parentElement.closest(":not(code, strong)");
    if (block !== previousBlock) text += "\n";
    previousBlock = block;
    nodes.push({ node, offset: text.length });
    text += node.data;
  }
  return { text, nodes };
}

/**
 * Wraps each match in the element's text in `mark`. A phrase may span several text nodes, as "run
 * pnpm test" does in `run <code>pnpm test</code>`, and then gets one mark in each node.
 */
export function highlightTerms(element, terms) {
  if (terms.length === 0) return element;
  const { text, nodes } = joinTextNodes(element);
  const isMatched = new Uint8Array(text.length);
  for (const { index, 0: match } of text.matchAll(termsPattern(terms))) {
    isMatched.fill(1, index, index + match.length);
  }
  for (const { node, offset } of nodes) {
    const flags = isMatched.subarray(offset, offset + node.length);
    if (!flags.includes(1)) continue;
    const parts = [];
    for (let start = 0, end; start < flags.length; start = end) {
      end = flags.indexOf(1 - flags[start], start);
      if (end < 0) end = flags.length;
      const part = node.data.slice(start, end);
      parts.push(flags[start] ? make("mark", part) : part);
    }
    node.replaceWith(make("span", parts));
  }
  return element;
}
