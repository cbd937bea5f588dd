/** Guesses a record's title and kind from its text, for `remember TEXT`. */
import type { Kind } from "../vault/records/record.ts";

const LONGEST_TITLE = 100;

/** Returns the first sentence of the first line, cut at a word boundary if it is too long. */
export function titleOf(text: string): string {
  const line = text.trim().replace(/^(?:#+|[-*]) +/, "").split("\n", 1)[0] ?? "";
  // A sentence ends at "." or "!", but not in "e.g.", "etc." or a list number such as "1.".
  const end = line.search(/(?<!\b(?:e\.g|i\.e|etc|vs|cf)|^\d+|\s)[.!](?:\s|$)|[。！]/);
  const characters = [...(end > 0 ? line.slice(0, end) : line).trim()];
  if (characters.length <= LONGEST_TITLE) return characters.join("");
  return `${characters.slice(0, LONGEST_TITLE).join("").replace(/[\s,;:]+\S{0,30}$/, "")}…`;
}

/** Wording that suggests each kind. The first pattern that matches wins. */
const CUES: [Kind, RegExp][] = [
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
export function kindOf(text: string): Kind {
  return CUES.find(([, cue]) => cue.test(text.trim()))?.[0] ?? "preference";
}
