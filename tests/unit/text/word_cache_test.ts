import assert from "node:assert/strict";
import { cachedByWord } from "../../../src/text/word_cache.ts";

/** Returns a cached function that reverses a word, and the words that it had to compute. */
function countingCache(): { reversed(word: string): string; computed: string[] } {
  const computed: string[] = [];
  const reversed = cachedByWord((word) => {
    computed.push(word);
    return [...word].reverse().join("");
  });
  return { reversed, computed };
}

Deno.test("each word is computed once, even a word that names a property of objects", () => {
  const { reversed, computed } = countingCache();
  const words = ["constructor", "__proto__", "toString", "7", "07", "", "aVeryLongIdentifier𝒳"];
  for (const word of [...words, ...words]) {
    assert.equal(reversed(word), [...word].reverse().join(""));
  }
  assert.deepEqual(computed, words);
});

Deno.test("the cache keeps neither pasted data nor an unlimited number of words", () => {
  const { reversed, computed } = countingCache();
  const data = "x".repeat(65);
  for (const word of [data, data, "first"]) reversed(word);
  assert.deepEqual(computed, [data, data, "first"]);
  for (let index = 0; index < 100_000; index++) reversed(`w${index}`);
  assert.equal(reversed("first"), "tsrif");
  assert.equal(computed.at(-1), "first");
});
