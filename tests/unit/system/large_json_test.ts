import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseJsonValues, parseSingleJsonValue } from "../../../src/system/large_json.ts";
import { encode } from "../../../src/system/text.ts";
import { property } from "../../support/property.ts";

function inPieces(text, size) {
  const bytes = encode(text);
  return Array.from(
    { length: Math.ceil(bytes.length / size) },
    (_, index) => bytes.subarray(index * size, (index + 1) * size),
  );
}

property(
  "a value that arrives in pieces of any size is the same as when parsed whole",
  [
    fc.array(fc.jsonValue()),
    fc.dictionary(fc.string(), fc.jsonValue()),
    fc.integer({ min: 1, max: 40 }),
  ],
  (list, object, size) => {
    for (
      const text of [list, object, { list, item: [object] }].map((value) => JSON.stringify(value))
    ) {
      assert.deepEqual(parseSingleJsonValue(inPieces(`\uFEFF${text}\r\n`, size)), JSON.parse(text));
    }
  },
);

Deno.test("only the outermost objects in lists are shrunk, and a last half value is told", () => {
  const log = '{"a":{"b":[{"c":[{}]},"}",[{"d":1}]]}}\n[]\n{"e":[{"f"';
  assert.deepEqual([...parseJsonValues(inPieces(log, 3), Object.keys)], [
    { a: { b: [["c"], "}", [["d"]]] } },
    [],
    undefined,
  ]);
});

Deno.test("damage and deep nesting are refused", () => {
  for (const text of ["", "junk", "{}{}", "{} junk", "[{]}", "[{}", "]", '[{"a":}]']) {
    assert.throws(() => parseSingleJsonValue([encode(text)]), /not JSON/, text);
  }
  assert.throws(() => parseSingleJsonValue([encode("[".repeat(101))]), /deeper than 100 levels/);
  assert.throws(
    () => parseSingleJsonValue([encode(`[${"{},".repeat(200_001)}1]`)]),
    /200000 items/,
  );
});

Deno.test("an invalid byte costs one character, and an error in shrink is passed on", () => {
  const bytes = Uint8Array.of(...encode('[{"a":"caf'), 0xe9, ...encode('"}]'));
  assert.deepEqual(parseSingleJsonValue([bytes]), [{ a: "caf\uFFFD" }]);
  assert.throws(
    () => parseSingleJsonValue([bytes], () => assert.fail("from shrink")),
    /from shrink/,
  );
  for (const text of ["1", '"a"', "{} tr", '{} "a']) {
    assert.throws(() => parseSingleJsonValue([encode(text)]), /not JSON/, text);
  }
});

Deno.test("the size limit applies to each item, and not to their sum", () => {
  const megabyte = encode("x".repeat(1024 * 1024));
  const item = (megabytes) => [encode('{"a":"'), ...Array(megabytes).fill(megabyte), encode('"},')];
  const list = (...sizes) => [encode("["), ...sizes.flatMap(item), encode("1]")];
  assert.deepEqual(parseSingleJsonValue(list(33, 33), () => 0), [0, 0, 1]);
  assert.throws(() => parseSingleJsonValue(list(65), () => 0), /A part of it is over the limit/);
});
