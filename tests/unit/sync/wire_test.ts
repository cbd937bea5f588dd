import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { fromWire, toWire } from "../../../src/sync/http/wire.ts";
import { property } from "../../support/property.ts";

property("any bytes travel as standard base64, and arrive unchanged", [
  fc.uint8Array(),
], (bytes) => {
  const sent = JSON.parse(JSON.stringify(toWire({ key: "k", bytes })));
  assert.equal(sent.bytes, Buffer.from(bytes).toString("base64"));
  assert.deepEqual(fromWire(sent).bytes, bytes);
});

Deno.test("a transfer without bytes arrives without bytes", () => {
  assert.equal(fromWire(JSON.parse(JSON.stringify(toWire({ key: "k" })))).bytes, undefined);
});
