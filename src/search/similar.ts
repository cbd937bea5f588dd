/**
 * Finds records that share most of their terms. The result is only a suggestion for a person, and
 * never hides a record.
 */
import type { RecordSummary } from "../vault/records/record.ts";
import { mayBeForeign } from "./languages/english.ts";
import { termsOf } from "./terms.ts";

type ComparableRecord = Pick<RecordSummary, "wording" | "paths">;

/** The minimum Jaccard similarity: the shared terms as a share of all the terms of two records. */
const MIN_SIMILARITY = 0.6;
/** How many earlier groups a record is compared with, for each of its rarest terms. */
const MAX_COMPARISONS = 30;
/**
 * Stems that only express choosing or rejecting. They are ignored, so that contradictory records
 * count as similar and the reader can judge between them.
 */
const CHOICE_STEMS = new Set(
  "us prefer choos avoid never alwai onli instead rather over not no must should".split(" "),
);

/**
 * Returns the terms of each record. Other languages are considered only if one of the `subjects`,
 * the records for which similar records are sought, may be in such a language.
 */
async function termsOfEach(
  records: ComparableRecord[],
  subjects = records,
): Promise<Set<string>[]> {
  const wordings = records.map(({ wording = "" }) => wording);
  const subjectWordings = subjects.map(({ wording = "" }) => wording);
  const extract = subjectWordings.some(mayBeForeign)
    ? await (await import("./languages/comparable_terms.ts")).comparableTerms(
      wordings,
      subjectWordings,
    )
    : termsOf;
  return wordings.map((wording) =>
    new Set(extract(wording).filter((term) => !CHOICE_STEMS.has(term)))
  );
}

/**
 * Returns a key made of a record's paths and numbers. Only records with equal keys can be similar.
 */
function subjectKeyOf({ paths }: ComparableRecord, terms: Set<string>): string {
  return JSON.stringify([paths.toSorted(), [...terms].filter((term) => /\d/.test(term)).sort()]);
}

function areSimilar(a: Set<string>, b: Set<string>): boolean {
  const shared = [...a].filter((term) => b.has(term)).length;
  return shared > 0 && shared >= MIN_SIMILARITY * (a.size + b.size - shared);
}

/** Returns the records that are similar to `record`. */
export async function similarTo<T extends ComparableRecord>(
  record: ComparableRecord,
  records: T[],
): Promise<T[]> {
  const [terms = new Set<string>(), ...others] = await termsOfEach([record, ...records], [record]);
  return records.filter((other, position) => {
    const otherTerms = others[position] ?? new Set();
    return areSimilar(terms, otherTerms) &&
      subjectKeyOf(other, otherTerms) === subjectKeyOf(record, terms);
  });
}

/**
 * Groups similar records. `records` must be sorted best first, and each joins the first group found
 * whose first member is similar. Two similar records must share one of the rarest 40% of either
 * record's terms, so only those terms are indexed.
 */
export async function groupSimilar<T extends ComparableRecord>(records: T[]): Promise<T[][]> {
  const allTerms = await termsOfEach(records);
  const frequency = new Map<string, number>();
  for (const terms of allTerms) {
    for (const term of terms) frequency.set(term, 1 + (frequency.get(term) ?? 0));
  }
  const byRarity = (a: string, b: string): number =>
    (frequency.get(a) ?? 0) - (frequency.get(b) ?? 0) || (a < b ? -1 : 1);
  const index = new Map<string, { terms: Set<string>; members: T[] }[]>();
  const groups: T[][] = [];
  for (const [position, record] of records.entries()) {
    const terms = allTerms[position] ?? new Set();
    const subject = subjectKeyOf(record, terms);
    const keys = [...terms].sort(byRarity).slice(0, 1 + (1 - MIN_SIMILARITY) * terms.size)
      .map((term) => subject + term);
    const similarGroup = keys.flatMap((key) => index.get(key)?.slice(0, MAX_COMPARISONS) ?? [])
      .find((group) => areSimilar(terms, group.terms));
    if (similarGroup?.members.push(record)) continue;
    const group = { terms, members: [record] };
    groups.push(group.members);
    for (const key of keys) if (!index.get(key)?.push(group)) index.set(key, [group]);
  }
  return groups;
}
