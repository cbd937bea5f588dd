import assert from "node:assert/strict";
import { newEntries } from "../../../src/capture/dedupe/new_entries.ts";

const user = (id, at, text) => ({ id, at, type: "user", text, hash: text, length: text.length });
const agent = (id, at, text) => ({ id, at, type: "agent", text });

Deno.test("the example in the comment on newEntries holds", () => {
  const own = [user("a", 10, "Fix it"), agent("c", 30, "Done <x/>")];
  const [looking, thanks] = [agent("b", 20, "Looking"), user("e", 40, "Thanks")];
  const offered = [user("a", 10, "Fix it"), looking, agent("d", 30, "Done"), thanks];
  assert.deepEqual(newEntries(offered, { stored: own, copied: [], rereading: "maybe" }), {
    entries: [{ ...looking, late: true }, thanks],
    repeating: false,
  });
});
