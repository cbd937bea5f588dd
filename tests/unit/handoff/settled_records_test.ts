/** Work on an unmerged branch does not hide the records that hold on main. */
import assert from "node:assert/strict";
import { shopIn } from "../../support/branches.ts";
import { scenario } from "../../support/world.ts";

const hookText = async (shop, event, payload) =>
  JSON.stringify(
    await shop.hook(event, "claude", { session_id: crypto.randomUUID(), ...payload }) ?? "",
  );

/** Each way of telling a trap about `orders.ts` and `make orders`. */
const TELLERS = {
  start: (shop) => hookText(shop, "session-start", { source: "startup" }),
  edit: (shop) =>
    hookText(shop, "pre-tool", {
      tool_name: "Edit",
      tool_input: { file_path: `${shop.cwd}/orders.ts` },
    }),
  search: (shop) => shop.text("search", { query: "ledger" }),
  prompt: (shop) => hookText(shop, "prompt", { prompt: "Are invoices rounded in the ledger?" }),
  command: (shop) =>
    hookText(shop, "post-tool", { tool_name: "Bash", tool_input: { command: "make orders" } }),
};

async function shopWithSpike(world) {
  const shop = await shopIn(world);
  await shop.commit("Orders", "orders.ts");
  const trap = (title, body, more) =>
    shop.remember("trap", title, body, { path: ["orders.ts"], command: ["make orders"], ...more });
  const id = await trap("Invoices are rounded", "Half up in the ledger");
  await shop.run("checkout -qb spike");
  await shop.commit("Spike");
  return { shop, trap, id };
}

scenario("a record superseded on a branch is told on main until the merge", async (world) => {
  const { shop, trap, id } = await shopWithSpike(world);
  const second = await trap("Cents are exact", "Use integers", { supersedes: id });
  await trap("Money is decimal", "Use the library", { supersedes: second });
  const check = async (isTold) => {
    for (const [name, tell] of Object.entries(TELLERS)) {
      const text = await tell(shop);
      assert.equal(text.includes(id), isTold, `${name}: ${text}`);
      assert.equal(text.includes("superseded only on an unmerged branch"), isTold, name);
      assert.ok(!text.includes(second), name);
    }
  };
  await check(false);
  await shop.run("checkout -q main");
  await check(true);
  await shop.run("merge -q spike");
  await check(false);
});

scenario("a text that a branch overwrote is labelled, and revives nothing", async (world) => {
  const { shop, trap, id } = await shopWithSpike(world);
  await shop.run("checkout -q main");
  await trap("Cents are exact", "Use integers", { supersedes: id });
  await shop.run("checkout -q spike");
  for (const body of ["Use big integers", "Use strings"]) await trap("Cents are exact", body);
  await shop.run("checkout -q main");
  assert.deepEqual(await shop.labels(), {
    "Cents are exact": "saved on unmerged branch spike over an earlier text that history has",
  });
  assert.ok(!(await TELLERS.start(shop)).includes(id));
});

scenario("of two near copies, main is told the copy without a label", async (world) => {
  const { shop, trap, id } = await shopWithSpike(world);
  const copy = await trap("The invoices are rounded", "Half up in the ledger", {
    severity: "high",
  });
  await shop.run("checkout -q main");
  for (const [name, tell] of Object.entries(TELLERS)) {
    // These two show every match, duplicates included.
    if (name === "search" || name === "command") continue;
    const text = await tell(shop);
    assert.deepEqual([text.includes(id), text.includes(copy)], [true, false], `${name}: ${text}`);
  }
});
