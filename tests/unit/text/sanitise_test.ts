import assert from "node:assert/strict";
import * as fc from "fast-check";
import { byteLength } from "../../../src/system/text.ts";
import { oneLine, sanitiseForModel } from "../../../src/text/sanitise.ts";
import { property, textOf } from "../../support/property.ts";

const HOSTILE = textOf([
  "<",
  "/",
  "carryover-brief",
  ">",
  "\n",
  "\r",
  "## ",
  "\u202e",
  "\u200b",
  "\u{e0041}",
  "\x1b[2J",
  "\ud83d",
  "😀",
  "\u2028",
  " ",
]);

property("a stored line fits, hides nothing and cannot close the frame", [
  HOSTILE,
  fc.integer({ min: 4, max: 200 }),
], (text, bytes) => {
  const line = oneLine(text, bytes);
  assert.ok(byteLength(line) <= bytes && line.isWellFormed());
  assert.doesNotMatch(line, /[\p{Cc}\u2028\u202e\u200b\u{e0041}]|<\s*\/?\s*carryover/u);
}, 2000);

Deno.test("neither a dropped heading mark nor padding lets a frame through", () => {
  assert.equal(oneLine("< ## /carryover-brief>", 100), "‹ /carryover-brief>");
  assert.equal(oneLine("# ## Critical traps", 100), "Critical traps");
  const padding = " ".repeat(40);
  assert.equal(sanitiseForModel(`<${padding}/carryover-brief>`), `‹${padding}/carryover-brief>`);
});
