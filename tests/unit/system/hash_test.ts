/** Stored ids, the names of state files and sync's fingerprints depend on these exact values. */
import assert from "node:assert/strict";
import { checksum, sha256Hex } from "../../../src/system/hash.ts";

const PINNED = [
  ["", "9e3779b9811c9dc5", "e3b0c44298fc1c14"],
  ["a", "7fc2bf12e40c292c", "ca978112ca1bbdca"],
  ["abc", "1d69da121a47e90b", "ba7816bf8f01cfea"],
  ["Grüße, 世界 🦦", "a8ab1fb96412678b", "d1062cab069579d1"],
  ["x".repeat(1000), "884f76e607d18165", "44f8354494a5ba03"],
];

Deno.test("checksum and digest give the values that are stored, for text and for its bytes", () => {
  for (const [text, ...expected] of PINNED) {
    for (const input of [text, new TextEncoder().encode(text)]) {
      assert.deepEqual([checksum(input), sha256Hex(input)], expected);
    }
  }
});

Deno.test("a text has the checksum of its UTF-8 bytes, wherever it stops being ASCII", () => {
  for (const text of ["\x7f", "\x80", "abc\xff", "abc世", "half an emoji \ud83e"]) {
    assert.equal(checksum(text), checksum(new TextEncoder().encode(text)), text);
  }
});

Deno.test("a digest at full length is the SHA-256", () => {
  assert.equal(
    sha256Hex("abc", 64),
    "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
  );
});
