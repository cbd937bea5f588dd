/** Each signal of the brief's order. The record that should come second is always the newer one. */
import assert from "node:assert/strict";
import { DAY } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { scenario } from "../../support/world.ts";

/** Saves the records a day apart, oldest first, and gives their ids. */
async function saveInTurn(memory, ...records) {
  const ids = [];
  memory.clock.now = Date.now() - records.length * DAY;
  for (const [kind, title, more] of records) {
    ids.push(await memory.remember(kind, title, "Some words.", more));
    memory.clock.now += DAY;
  }
  return ids;
}

scenario("a more severe record comes first", async (world) => {
  const memory = inProcess(world);
  const ids = await saveInTurn(
    memory,
    ...["critical", "high", "medium", "low"].map((
      severity,
    ) => ["decision", `A ${severity} one`, { severity }]),
  );
  assert.deepEqual((await memory.call("brief")).ids, ids);
});

scenario("traps come before preferences, and those before decisions", async (world) => {
  const memory = inProcess(world);
  const ids = await saveInTurn(memory, ["trap", "A"], ["preference", "B"], ["decision", "C"]);
  assert.deepEqual((await memory.call("brief")).ids, ids);
});

scenario("of equals, the newer comes first", async (world) => {
  const memory = inProcess(world);
  // No folder lists its files in this order by chance.
  for (const [title, days] of Object.entries({ a: 3, b: 6, c: 1, d: 5, e: 2, f: 4 })) {
    memory.clock.now = Date.now() - days * DAY;
    await memory.remember("decision", title, "Some words.");
  }
  memory.clock.now = undefined;
  const { ids } = await memory.call("brief");
  assert.deepEqual(ids, [..."ceafdb"].map((slug) => `decision-${slug}`));
});

scenario("a record that fits the query outranks a more severe one", async (world) => {
  const memory = inProcess(world);
  const ids = await saveInTurn(
    memory,
    ["decision", "Invoices are numbered by year"],
    ["decision", "Deploy on Mondays", { severity: "high" }],
  );
  assert.deepEqual((await memory.call("brief", { query: "invoice numbering" })).ids, ids);
});

scenario("a record on a file of the last session outranks a more severe one", async (world) => {
  const memory = inProcess(world);
  const ids = await saveInTurn(
    memory,
    ["decision", "Cents", { path: ["src/cart/**"] }],
    ["decision", "Mondays", { severity: "high", path: ["ops/**"] }],
  );
  const session = claudeSession(world).user("Add a discount to the cart")
    .tool("Edit", { file_path: `${memory.cwd}/src/cart/total.ts` });
  await memory.import(session.path);
  assert.deepEqual((await memory.call("brief")).ids, ids);
});
