/** A server's signed copy of a version counts as that version, whatever crashes in between. */
import assert from "node:assert/strict";
import {
  conflictPath,
  mergeRecord,
  updateLineageFromFile,
} from "../../../src/sync/merge/record.ts";
import { withRecordAuthor } from "../../../src/sync/merge/signing.ts";
import { encode } from "../../../src/system/text.ts";
import {
  NO_LINEAGE,
  versionOf,
  versionStateOf,
  withPurged,
  withVersionState,
} from "../../../src/vault/lineage.ts";

const record = (body, day) =>
  encode(`---\ntitle: Cents\nupdated: 2026-01-0${day}T00:00:00.000Z\n---\n\n${body}\n`);
const original = record("Totals are integers", 1);
const copy = withRecordAuthor(original, "Ada");
const edit = record("Totals are in cents", 2);
const pair = [versionOf(copy), versionOf(original)];
const live = (bytes, more) => ({
  ...withVersionState(NO_LINEAGE, "live", [versionOf(bytes)]),
  ...more,
});
const fates = (lineage, ...texts) =>
  texts.map((bytes) => versionStateOf(lineage, versionOf(bytes)));
const noHistory = () => [];

Deno.test("a signed copy that a crashed sync wrote is not taken for an edit", () => {
  const lineage = updateLineageFromFile({
    bytes: copy,
    lineage: live(original, { expected: pair }),
  }, noHistory);
  assert.deepEqual(lineage.signed, pair);
  assert.deepEqual(fates(lineage, copy, original), ["live", "live"]);
});

Deno.test("a save on a signed copy that a crashed sync wrote replaces the original too", () => {
  const side = { bytes: edit, lineage: { ...NO_LINEAGE, expected: pair } };
  const lineage = updateLineageFromFile(side, () => [versionOf(copy)]);
  assert.deepEqual(fates(lineage, edit, copy, original), ["live", "replaced", "replaced"]);
});

Deno.test("a signed copy that the lineage announces replaces nothing", () => {
  const lineage = updateLineageFromFile(
    { bytes: copy, lineage: live(original, { signed: pair }) },
    noHistory,
  );
  assert.deepEqual(lineage.signed, pair);
});

Deno.test("an edit of a signed copy replaces the original too", () => {
  const lineage = updateLineageFromFile(
    { bytes: edit, lineage: live(copy, { signed: pair }) },
    noHistory,
  );
  const merged = mergeRecord({ bytes: edit, lineage }, { bytes: original, lineage: NO_LINEAGE });
  assert.deepEqual([merged.bytes, merged.setAside], [edit, []]);
});

Deno.test("a purge of a version covers its signed copy", () => {
  const purger = { lineage: withPurged(NO_LINEAGE, [versionOf(original)]) };
  const merged = mergeRecord(purger, { bytes: copy, lineage: live(copy, { signed: pair }) });
  assert.equal(merged.bytes, undefined);
  assert.ok(merged.lineage.purged.includes(versionOf(copy)));
});

Deno.test("a version and its signed copy make one conflict copy", () => {
  const pathOfLoser = (side) => {
    const [{ bytes, lineage }] = mergeRecord({ bytes: edit, lineage: live(edit) }, side).setAside;
    return conflictPath("records/trap/cents.md", bytes, lineage);
  };
  assert.equal(
    pathOfLoser({ bytes: copy, lineage: live(copy, { signed: pair }) }),
    pathOfLoser({ bytes: original, lineage: live(original) }),
  );
});
