/**
 * Finds the project whose subject a note shares, by the terms that only that project uses. Codex
 * often keeps the handbook in English and the summary in the user's language. A note then shares
 * few words with any single entry, but the user's quoted requests and the summary's index still
 * give each project a vocabulary.
 *
 * Suppose that `shop` has a third of all items. "Refund" in two of its items and in no other item
 * would happen by chance one time in nine, so "refund" is a term of `shop`. If nearly all items
 * belong to one project, no term is telling, because even "prefer" occurs only there.
 */
import { queryTerms } from "../../search/terms.ts";
import type { HostFact } from "../shared/memory/store.ts";

export type PlacedText = Pick<HostFact, "body" | "folders">;

/** The greatest probability that a term is confined to one project by chance. */
const MAX_CHANCE = 0.25;
/** How many of a project's own terms put a note on that project's subject. */
const MIN_OWN_TERMS = 4;

/** Returns a function that gives the folders on whose subject a note with these terms is. */
export function subjectFinder(items: PlacedText[]): (terms: string[]) => string[] {
  const termsOfItems = items.map(({ body }) => queryTerms(body));
  const countItems = (itemTerms: string[][]): Map<string, number> => {
    const counts = new Map<string, number>();
    for (const term of itemTerms.flat()) counts.set(term, (counts.get(term) ?? 0) + 1);
    return counts;
  };
  const totals = countItems(termsOfItems);
  const vocabularies = [...new Set(items.flatMap(({ folders = [] }) => folders))].map((folder) => {
    const own = termsOfItems.filter((_, index) => items[index]?.folders?.includes(folder));
    const share = own.length / items.length;
    const telling = [...countItems(own)].filter(([term, count]) =>
      count > 1 && count === totals.get(term) && share ** count <= MAX_CHANCE
    );
    return { folder, ownTerms: new Map(telling) };
  });
  return (terms) =>
    vocabularies.filter(({ ownTerms }) =>
      terms.filter((term) => ownTerms.has(term)).length >= MIN_OWN_TERMS
    ).map(({ folder }) => folder);
}
