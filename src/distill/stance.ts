/** Reads what a sentence is for and against, so that opposite requests are told apart. */
import { takesBack } from "../provenance/later_words.ts";
import { distinctiveTerms, type WeightedTerms, wholeWordTerms } from "./wording.ts";

export interface Stance {
  terms: WeightedTerms;
  /** The terms that the sentence rejects: `npm` in "use pnpm, not npm". */
  rejected: Set<string>;
  /** The term that fills each place where a choice is named: `use` gives `pnpm`. */
  choices: Map<string, string>;
}

export const CLAUSE_BREAK = /[,;:]\s|\s[-–—]\s|\s(?:and|then|but|also)\s|[，。；、]/i;
/** Matches a word that negates the rest of its clause. */
const NEGATION =
  /\b(?:no|not|never|stop|avoid|skip|without|instead of|rather than|dont)\b|n['’]t\b/i;
/** Matches a negation of another language, which may stand anywhere in its clause. */
export const FOREIGN_NEGATION =
  /(?<!\p{L})(?:nicht|kein\p{L}*|niemals|nie|pas|jamais|nunca|não|niet|не|нет)(?!\p{L})|不要|不用|ないで|하지 ?마/iu;
const CHOICE = /\b(use|prefer|with|in)\s+(?=([\p{L}\d][\p{L}\d-]*))/giu;
const FILE = /[\w-]+\.[a-z]{1,4}\b(?<!\be\.g|\bi\.e)/;

/** "Don't forget the changelog" asks for the changelog. */
export const withoutReminder = (text: string): string =>
  text.replace(/\b(?:don['’]?t|do not|never) forget\b/gi, "");

/** Whether a sentence takes something back. "Actually" does so only as the first word. */
export const withdraws = (text: string): boolean =>
  takesBack(withoutReminder(text).replace(/(?<=\w )actually\b/gi, ""));

export function stanceOf(sentence: string): Stance {
  const text = withoutReminder(sentence);
  // A second negation undoes the first: "don't commit without tests" is for tests.
  const rejectedParts = text.split(CLAUSE_BREAK).flatMap((clause) =>
    FOREIGN_NEGATION.test(clause) ? clause : clause.split(NEGATION).filter((_, at) => at % 2 === 1)
  );
  const places = [...text.matchAll(CHOICE), ["", "file", FILE.exec(text)?.[0]]];
  return {
    terms: wholeWordTerms(text),
    rejected: new Set(wholeWordTerms(rejectedParts.join(" ")).keys()),
    choices: new Map(places.flatMap(([, place = "", word = ""]) => {
      const [term] = distinctiveTerms(wholeWordTerms(word));
      return term ? [[place.toLowerCase(), term]] : [];
    })),
  };
}

/**
 * Whether two sentences with words in common ask for different things. Either one rejects most of
 * what the other wants ("add docstrings", "don't add docstrings"), or they name different choices
 * in the same place ("use tabs in Python", "use spaces in Python"; "fix cart.ts", "fix login.ts").
 */
export function differ(a: Stance, b: Stance): boolean {
  let agreement = 0;
  for (const [term, weight] of a.terms) {
    if (!b.terms.has(term)) continue;
    agreement += a.rejected.has(term) === b.rejected.has(term) ? weight : -weight;
  }
  return agreement < 0 || [...a.choices].some(([place, choice]) => {
    const other = b.choices.get(place);
    return other !== undefined && !b.terms.has(choice) && !a.terms.has(other) &&
      a.rejected.has(choice) === b.rejected.has(other);
  });
}

/**
 * Returns the words that name what a sentence is about: the object of "use" or "with", and words
 * that are written like a name, such as "Tailwind" in mid-sentence or `pnpm` in backticks.
 */
export function namingWords(text: string): string {
  const names =
    /(?<=\b(?:use|prefer|go with) )[\p{L}\d-]+|(?<=[\p{L},] )\p{Lu}\p{L}*\p{Ll}[\p{L}\d]*|`[\w-]+`/gu;
  return text.match(names)?.join(" ") ?? "";
}
