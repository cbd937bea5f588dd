import assert from "node:assert/strict";
import * as fc from "fast-check";
import { mergeRecord, updateLineageFromFile } from "../../../src/sync/merge/record.ts";
import { encode } from "../../../src/system/text.ts";
import {
  canonicalLineage,
  NO_LINEAGE,
  versionOf,
  versionStateOf,
  withPurged,
} from "../../../src/vault/lineage.ts";
import { property } from "../../support/property.ts";

const TEXTS = [1, 2, 2, 3].map((day, n) => encode(`---\nupdated: 2026-01-0${day}\n---\n${n}\n`));
const version = fc.constantFrom(...TEXTS.map(versionOf));
const side = fc.record({
  bytes: fc.constantFrom(undefined, ...TEXTS),
  lineage: fc.tuple(fc.dictionary(version, fc.nat(7)), fc.array(version, { maxLength: 1 }))
    .map(([versions, purged]) => withPurged({ versions, purged: [] }, purged)),
});
const plain = ({ bytes, lineage }) => [bytes, canonicalLineage(lineage)];

property("the merge is the same in either direction, and when repeated", [side, side], (a, b) => {
  const merged = mergeRecord(a, b);
  assert.deepEqual(plain(mergeRecord(b, a)), plain(merged));
  assert.deepEqual(plain(mergeRecord(merged, merged)), plain(merged));
});

property("a side that has nothing and says nothing deletes nothing", [
  fc.constantFrom(...TEXTS),
  fc.subarray(TEXTS),
], (bytes, past) => {
  const lineage = updateLineageFromFile({ bytes, lineage: NO_LINEAGE }, () => past.map(versionOf));
  assert.equal(mergeRecord({ bytes, lineage }, { lineage: NO_LINEAGE }).bytes, bytes);
});

Deno.test("a version that is also in its own history still yields to its successor", () => {
  const [first, second] = TEXTS;
  const ours = updateLineageFromFile(
    { bytes: first, lineage: NO_LINEAGE },
    () => [versionOf(first)],
  );
  const theirs = updateLineageFromFile(
    { bytes: second, lineage: NO_LINEAGE },
    () => [versionOf(first)],
  );
  const merged = mergeRecord({ bytes: first, lineage: ours }, { bytes: second, lineage: theirs });
  assert.deepEqual([merged.bytes, merged.setAside], [second, []]);
});

Deno.test("a copy from a backup replaces no version in its history", () => {
  const [old, , , newer] = TEXTS;
  const lineage = updateLineageFromFile(
    { bytes: old, lineage: NO_LINEAGE },
    () => [old, newer].map(versionOf),
  );
  assert.deepEqual(Object.keys(lineage.versions), [versionOf(old)]);
});

const saved = (day, text) => encode(`---\nupdated: 2026-01-0${day}\n---\n${text}\n`);
const noticing = (lineage, bytes) => updateLineageFromFile({ bytes, lineage }, () => []);

Deno.test("the worked example of observe", () => {
  const [a, b, c] = [saved(5, "A"), saved(6, "B"), saved(6, "C")];
  let lineage = noticing(NO_LINEAGE, a);
  const fates = [b, c, b, a].map((bytes) => {
    lineage = noticing(lineage, bytes);
    return [a, b, c].map((text) => versionStateOf(lineage, versionOf(text)));
  });
  assert.deepEqual(fates, [
    ["replaced", "live", undefined],
    ["replaced", "replaced", "live"],
    ["replaced", "live", "replaced"],
    ["replaced", "live", "replaced"],
  ]);
});

Deno.test("the worked example of mergeRecord", () => {
  const [a, b, c] = [saved(5, "A"), saved(6, "B"), saved(7, "C")];
  const common = noticing(NO_LINEAGE, a);
  const results = [
    { bytes: a, lineage: common },
    { lineage: common },
    { bytes: c, lineage: noticing(common, c) },
    { lineage: withPurged(common, [a, b].map(versionOf)) },
  ].map((theirs) => mergeRecord({ bytes: b, lineage: noticing(common, b) }, theirs));
  assert.deepEqual(
    results.map(({ bytes, setAside }) => [bytes, ...setAside.map((copy) => copy.bytes)]),
    [[b], [b], [c, b], [undefined]],
  );
});
