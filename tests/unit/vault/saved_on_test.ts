/** How a record's branch and commit are stored, changed, synced and shown. */
import assert from "node:assert/strict";
import * as hooks from "../../../src/operations/hook_operations.ts";
import { memoryOf } from "../../../src/operations/routing/memory.ts";
import { parseSimpleFrontMatter } from "../../../src/vault/records/record.ts";
import { shopIn } from "../../support/branches.ts";
import { startServer } from "../../support/mcp.ts";
import { emptyRemote, teammate } from "../../support/team.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

const LABEL = "saved on unmerged branch spike";
const OVERWROTE = `${LABEL} over an earlier text that history has`;

async function onSpike(world) {
  const shop = await shopIn(world);
  await shop.run("checkout -qb spike");
  await shop.commit("Spike");
  return shop;
}

Deno.test("a commit id and a numbered branch need no YAML parser, and a number does", () => {
  assert.deepEqual(parseSimpleFrontMatter("branch: 12-fix/a\ncommit: 0e1f\n"), {
    branch: "12-fix/a",
    commit: "0e1f",
  });
  for (const number of ["12", "1e5", "0x1f", "1.5"]) {
    assert.equal(parseSimpleFrontMatter(`commit: ${number}\n`), undefined);
  }
});

scenario("the branch follows the text", async (world) => {
  const shop = await shopIn(world);
  const [same, changed] = [await shop.decide("Same"), await shop.decide("Changed")];
  await shop.run("checkout -qb spike");
  await shop.commit("Spike");
  await shop.decide("Same");
  await shop.call("edit", { id: same, tag: ["orders"] });
  await shop.call("edit", { id: changed, body: "Through the queue" });
  const [tagged, edited] = [await shop.decide("Tagged"), await shop.decide("Edited")];
  await shop.decide("Confirmed");
  await shop.decide("Global", { global: true });
  await shop.call("remember", { kind: "fact", title: "Imported", body: "A" }, { origin: "import" });
  includes(
    read(world.files(/tagged\.md$/)[0]),
    "\nbranch: spike\n",
    await shop.git("rev-parse", "HEAD"),
  );
  await shop.run("checkout -q main");
  await shop.call("edit", { id: tagged, tag: ["orders"], kind: "fact" });
  await shop.call("edit", { id: edited, body: "Settled" });
  await shop.decide("Confirmed");
  const unlabelled = { Same: "", Edited: "", Confirmed: "", Global: "", Imported: "" };
  assert.deepEqual(await shop.labels(), { ...unlabelled, Changed: OVERWROTE, Tagged: LABEL });

  await shop.call("restore", { id: changed });
  await shop.call("restore", { id: edited });
  assert.deepEqual(await shop.labels(), {
    ...unlabelled,
    Changed: "",
    Edited: LABEL,
    Tagged: LABEL,
  });
});

scenario("an accepted proposal has the branch on which it was proposed", async (world) => {
  const shop = await shopIn(world);
  const id = await shop.remember("trap", "Cents", "Totals are in cents", { severity: "critical" });
  await shop.run("checkout -qb spike");
  await shop.commit("Spike");
  await shop.call("edit", { id, body: "Totals are decimals" }, { origin: "agent" });
  await shop.run("checkout -q main");
  await shop.call("settle", { choice: "accept", ids: [id] });
  assert.deepEqual(await shop.labels(), { Cents: OVERWROTE });
});

scenario("keys that were typed for another purpose stay as they are", async (world) => {
  const shop = await onSpike(world);
  const id = await shop.decide("Typed");
  const [path] = world.files(/typed\.md$/);
  write(path, "---\ntitle: Typed\nbranch: [one, two]\ncommit: see the ticket\n---\n\nText\n");
  await shop.call("edit", { id, body: "Other text" });
  includes(read(path), "branch: [one, two]\ncommit: see the ticket\n", "Other text");
  await shop.run("checkout -q main");
  assert.deepEqual(await shop.labels(), { Typed: "" });
});

scenario("sync carries the branch, and the same text is no conflict", async (world, another) => {
  const [ada, bo] = [await teammate(world), await teammate(another())];
  const remote = await emptyRemote(world);
  await world.git(ada.cwd, "checkout", "-qb", "spike");
  await ada.remember("decision", "Queue", "Orders go through the queue");
  for (const person of [ada, bo]) await person.remember("fact", "Port", "The shop is on 8080");
  for (const person of [ada, bo, ada]) await person.sync(remote);
  for (const { world } of [ada, bo]) assert.equal(world.files(/\/records\/fact\//).length, 1);
  assert.equal(read(bo.world.files(/queue\.md$/)[0]), read(world.files(/queue\.md$/)[0]));
  includes(await bo.text("brief"), "saved on branch spike");
});

for (const mode of ["local", "remote"]) {
  scenario(`in ${mode} mode, the label is wherever the record is read`, async (world, another) => {
    if (mode === "remote") {
      world.configure(`mode: remote\nurl: ${(await startServer(another())).url}\n`);
    }
    const shop = await onSpike(world);
    const id = await shop.remember("trap", "Drain the orders queue", "Before each migration", {
      path: ["README.md"],
      command: ["make migrate"],
      stop: true,
    });
    await shop.session("spike", "make test");
    const readings = async () => {
      const { context, project } = await shop.open();
      const reminder = async (operation, input) =>
        (await memoryOf(context).run(operation, project, { ...input, had: [] })).text;
      return [
        await shop.text("brief"),
        await shop.text("list"),
        await shop.text("get", { id }),
        await shop.text("search", { query: "drain" }),
        await reminder(hooks.promptRecallOperation, { prompt: "drain the orders queue" }),
        await reminder(hooks.pathTrapsOperation, { paths: ["README.md"] }),
        await reminder(hooks.commandTrapsOperation, { command: "make migrate", mayStop: true }),
      ];
    };
    for (const text of await readings()) excludes(text, "saved on");
    await shop.run("checkout -q main");
    for (const text of await readings()) includes(text, LABEL);
    excludes(await shop.text("brief"), "- test:");
    await shop.run("merge -q spike");
    for (const text of await readings()) {
      includes(text, id);
      excludes(text, "saved on");
    }
    includes(await shop.text("brief"), "- test: `make test`\n");
  });
}
