/** Ruling most gists out as copies in one pass, which costs less than filing them. */
import { longest } from "../../system/text.ts";
import { tellingTerms } from "./word.ts";

/** Gists that share their longest word are all compared, so beyond this many the finder is safer. */
const MOST_GISTS = 500;

/** The gists that may be a copy of another of them: one of the two has every term of the other. */
export function suspectedCopies(gists: string[]): Set<string> {
  if (gists.length > MOST_GISTS) return new Set(gists);
  const all = gists.map((gist) => ({ gist, terms: tellingTerms(gist) }));
  // A long word is likely to be a rare one.
  const byLongest = Map.groupBy(all, ({ terms }) => longest(terms));
  const suspects = new Set<string>();
  for (const whole of all) {
    for (const term of whole.terms.filter(byLongest.has, byLongest)) {
      for (const part of byLongest.get(term) ?? []) {
        if (part !== whole && part.terms.every((own) => whole.terms.includes(own))) {
          suspects.add(part.gist).add(whole.gist);
        }
      }
    }
  }
  return suspects;
}
