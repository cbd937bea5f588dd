/** Guesses a record's title and kind from its text, for `remember TEXT`. */
import type { Kind } from "../vault/records/record.ts";

const MAX_TITLE_CHARACTERS = 100;

/** Returns the first sentence of the first line, cut at a word boundary if it is too long. */
export function guessTitle(text: string): string {
  const line = text.trim().replace(/^(?:#+|[-*]) +/, "").split("\n", 1)[0] ?? "";
  // A sentence ends at "." or "!", but not in "e.g.", "etc." or a list number such as "1.".
  const sentenceEnd = line.search(/(?<!\b(?:e\.g|i\.e|etc|vs|cf)|^\d+|\s)[.!](?:\s|$)|[。！]/);
  const characters = [...(sentenceEnd > 0 ? line.slice(0, sentenceEnd) : line).trim()];
  if (characters.length <= MAX_TITLE_CHARACTERS) return characters.join("");
  return `${characters.slice(0, MAX_TITLE_CHARACTERS).join("").replace(/[\s,;:]+\S{0,30}$/, "")}…`;
}

/** Wording that suggests each kind. The first pattern that matches wins. */
const KIND_PATTERNS: [Kind, RegExp][] = [
  ["plan", /^(?:todo|plan)\b:|^\s*[-*] \[[ x]\]/im],
  ["decision", /^decision\b|\b(?:decided|chose|agreed|settled on|(?:going|went) with)\b/i],
  ["decision", /^we(?:['’]ve| have)? (?:use|picked|switched|moved|dropped|adopted)\b/i],
  ["preference", /^(?:always|please|(?:i |we )?prefer|i (?:like|want))\b/i],
  ["trap", /\b(?:never|do not|don['’]t|must not|avoid|beware|careful|watch out|gotcha|warning)\b/i],
  ["trap", /\b(?:breaks?|fails?|crash(?:es)?|hangs?|corrupts?|flaky|silently|deadlocks?)\b/i],
  ["preference", /\b(?:always|must|should)\b|^(?:use|run|keep|write|put|make|add|ask)\b/i],
  ["fact", /\b(?:is|are|was|were|has|lives?|runs|listens|uses|owns|holds|contains|means)\b/i],
];

/** Guesses the kind. The default is a preference, which unlike a fact is shown to every session. */
export function guessKind(text: string): Kind {
  return KIND_PATTERNS.find(([, pattern]) => pattern.test(text.trim()))?.[0] ?? "preference";
}
