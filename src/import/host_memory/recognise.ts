/** Recognises a fact that a host has reworded, moved or copied, from hashes alone. */
import { sentencesOf } from "../../mirror/echoes.ts";
import { termsOf } from "../../search/terms.ts";
import { checksum } from "../../system/hash.ts";
import type { TrackedFact } from "./tracked.ts";

type Sighting = Pick<TrackedFact, "position" | "content" | "sketch">;

const MAX_SKETCH_TERMS = 60;
/** The share of the shorter text's terms that two versions of one fact must have in common. */
const MIN_OVERLAP = 0.75;
/** The share of all their terms that they must have in common. */
const MIN_SIMILARITY = 0.3;
/** The same, for a fact that disappeared at an earlier time, and not in the same change. */
const MIN_SIMILARITY_IF_GONE = 0.7;
/** The same, for a fact that appears where another fact disappeared at an earlier time. */
const MIN_SIMILARITY_IF_REFILLED = 0.2;
const MIN_SENTENCE_WORDS = 4;
export const MAX_SENTENCES = 20;

/**
 * Returns two characters for each of a text's first terms. That is enough to recognise a reworded
 * fact, and too little to recover a word.
 */
export function sketchOf(text: string): string {
  const terms = [...new Set(termsOf(text.slice(0, 4000)))].slice(0, MAX_SKETCH_TERMS);
  return terms.map((term) => parseInt(checksum(term).slice(0, 8), 16) % 36 ** 2)
    .map((bucket) => bucket.toString(36).padStart(2, "0")).sort().join("");
}

/**
 * Matches the facts that a store has now with those that it had before. Facts with the same text are
 * paired first. Next, a fact that is still at its position is the same fact, whatever it says. The
 * others are paired by their words, most similar first.
 *
 * For example, when a host rewords the list item "Use port 3000 for the API" as "The API uses port
 * 3001", one position disappears and another appears. The two are paired, so the fact keeps its id,
 * and its record is updated. If a person has archived that record, it stays archived.
 */
export function matchFacts<Fact extends Sighting>(
  current: Fact[],
  earlier: TrackedFact[],
): Map<Fact, TrackedFact> {
  const matches = new Map<Fact, TrackedFact>();
  const unmatched = new Set(earlier);
  const pair = (fact: Fact, tracked?: TrackedFact): void => {
    if (tracked && !matches.has(fact) && unmatched.delete(tracked)) matches.set(fact, tracked);
  };
  const pairBy = (keyOf: (fact: Sighting) => string, candidates: TrackedFact[]): void => {
    const byKey = new Map(candidates.map((tracked) => [keyOf(tracked), tracked]));
    for (const fact of current) pair(fact, byKey.get(keyOf(fact)));
  };
  pairBy(({ position, content }) => position + content, earlier);
  pairBy(({ content }) => content, [...unmatched]);
  pairBy(({ position }) => position, [...unmatched].filter(({ isGone }) => !isGone));

  const bucketsOf = ({ sketch }: Sighting): Set<string> => new Set(sketch.match(/../g));
  const vanished = [...unmatched].map((tracked) => ({ tracked, buckets: bucketsOf(tracked) }));
  const pairs = current.filter((fact) => !matches.has(fact)).flatMap((fact) => {
    const ownBuckets = [...bucketsOf(fact)];
    return vanished.flatMap(({ tracked, buckets }) => {
      const shared = ownBuckets.filter((bucket) => buckets.has(bucket)).length;
      const similarity = shared / (ownBuckets.length + buckets.size - shared);
      const isSameFact = tracked.isGone
        ? similarity >=
          (tracked.position === fact.position ? MIN_SIMILARITY_IF_REFILLED : MIN_SIMILARITY_IF_GONE)
        : similarity >= MIN_SIMILARITY &&
          shared >= MIN_OVERLAP * Math.min(ownBuckets.length, buckets.size);
      return isSameFact ? { fact, tracked, similarity } : [];
    });
  });
  for (const { fact, tracked } of pairs.sort((a, b) => b.similarity - a.similarity)) {
    pair(fact, tracked);
  }
  return matches;
}

/** Returns the checksums of a text's longer sentences. */
export function sentenceChecksums(text: string): string[] {
  return sentencesOf(text).filter(({ length }) => length >= MIN_SENTENCE_WORDS)
    .slice(0, MAX_SENTENCES).map((words) => checksum(words.join(" ")).slice(-8));
}

/**
 * Returns the lineage keys of the records whose text is in a fact with these sentences, judging by
 * the tracked facts. The vault cannot tell that of a purged record, because the text is gone.
 */
export function recordsCopiedInto(sentences: string[], tracked: TrackedFact[]): string[] {
  const own = new Set(sentences);
  return tracked.flatMap((other) => {
    const shared = other.sentences.filter((sentence) => own.has(sentence)).length;
    return shared > 0 && (shared >= own.size || 2 * shared >= other.sentences.length)
      ? other.records
      : [];
  });
}
