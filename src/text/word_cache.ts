/** Caches a function of a word. An import meets the same words millions of times. */

const MAX_CACHED_WORDS = 100_000;
/** A longer word is a hash or pasted data, and is unlikely to occur again. */
const MAX_CACHED_CHARS = 64;
/** A substring of this length or more refers to its source text, and keeps that text in memory. */
const MIN_SHARED_CHARS = 13;

/** Returns `compute` with a cache of bounded size. Callers must not change the results. */
export function cachedByWord<Value extends NonNullable<unknown>>(
  compute: (word: string) => Value,
): (word: string) => Value {
  // Not a `Map`, which is much slower here: it compares a word with the newest keys first, and the
  // common words are the oldest. Without a prototype, no word is a key from the start.
  let cache: Record<string, Value> = Object.create(null);
  let size = 0;
  return (word) => {
    const cached = cache[word];
    if (cached !== undefined) return cached;
    if (word.length > MAX_CACHED_CHARS) return compute(word);
    if (++size > MAX_CACHED_WORDS) [cache, size] = [Object.create(null), 1];
    const copy = word.length < MIN_SHARED_CHARS ? word : word.split("").join("");
    return cache[copy] = compute(copy);
  };
}
