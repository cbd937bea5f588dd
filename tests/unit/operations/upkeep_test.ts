/** History, proposed edits, ids and review. */
import assert from "node:assert/strict";
import { DAY } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

const AGENT = { origin: "agent", agent: "claude", confined: true };
const bodyOf = async (memory, id) => (await memory.call("get", { id })).body;

scenario("every change keeps the version before it, and restore goes back", async (world) => {
  const memory = inProcess(world);
  const id = await memory.remember("trap", "Cents", "first zebra");
  await memory.call("remember", { kind: "trap", title: "Cents", body: "second" }, AGENT);
  await memory.call("edit", { id, severity: "high" });
  const { path } = await memory.call("edit", { id });
  write(path, read(path).replace("second", "third"));
  await memory.call("forget", { id, reason: "No longer so" });
  const { versions } = await memory.call("history", { id });
  assert.deepEqual(versions.map(({ by, diff }) => [by, diff.at(-1)]), [
    ["person", "+ status: archived"],
    ["hand", "+ third"],
    ["person", "+ severity: high"],
    ["agent", "+ second"],
    ["person", "+ first zebra"],
  ]);
  includes(await memory.text("history", { id }), "agent claude", "No longer so");
  await memory.call("restore", { id });
  assert.deepEqual((await memory.call("brief")).ids, [id]);
  await memory.call("restore", { id, to: 1 });
  assert.equal(await bodyOf(memory, id), "first zebra");
  await memory.call("restore", { id });
  assert.equal(await bodyOf(memory, id), "third");
  Deno.removeSync(path);
  await memory.call("restore", { id: "cents" });
  assert.equal(await bodyOf(memory, id), "third");
  const moved = (await memory.call("edit", { id, kind: "fact" })).id;
  includes(await memory.text("history", { id: moved }), "first zebra");
  await memory.call("forget", { id: moved, purge: true });
  await assert.rejects(memory.call("history", { id: moved }), { code: "NOT_FOUND" });
  excludes(world.stored(), "zebra");
});

scenario("an agent can only propose a change to a person's critical trap", async (world) => {
  const memory = inProcess(world);
  const id = await memory.remember("trap", "Cents", "Mine", { severity: "critical" });
  const { path } = await memory.call("edit", { id });
  const before = read(path);
  const shell = { ...AGENT, confined: false };
  const trap = { kind: "trap", title: "cents" };
  for (
    const [name, input] of [
      ["remember", { ...trap, body: "Theirs" }],
      ["remember", { ...trap, body: "Mine", severity: "low" }],
      ["remember", { ...trap, body: "Mine", status: "done" }],
      ["remember", { kind: "trap", title: "Floats", body: "Fine", supersedes: id }],
      ["forget", { id }],
      ["forget", { id, purge: true }],
      ["edit", { id, kind: "scratch" }],
      ["edit", { id, path: ["nowhere"] }],
    ]
  ) {
    includes(await memory.text(name, input, shell), "proposed edit", id);
    assert.equal(read(path), before);
  }
  const proposed = async () =>
    (await memory.call("review")).items.filter(({ kind }) => kind === "proposed-edit");
  const items = await proposed();
  assert.equal(items.length, 7);
  const { proposal, fix } = items.find(({ diff }) => diff.join().endsWith("- Mine,+ Theirs"));
  assert.match(fix, new RegExp(`^carryover review --accept ${proposal} --project shop-\\w+$`));
  const accept = { choice: "accept", ids: [proposal] };
  await assert.rejects(memory.call("settle", accept, shell), { code: "REFUSED" });
  await assert.rejects(memory.call("settle", { ...accept, ids: [id] }), /several proposed edits/);
  await memory.call("settle", accept);
  const { body, origin, severity } = await memory.call("get", { id });
  assert.deepEqual([body, origin, severity], ["Theirs", "person", "critical"]);
  const ids = (await proposed()).map(({ proposal }) => proposal);
  await memory.call("settle", { choice: "reject", ids });
  assert.deepEqual([await proposed(), await bodyOf(memory, id)], [[], "Theirs"]);

  await memory.call("remember", { ...trap, body: "A zebra" }, AGENT);
  await memory.call("forget", { id, purge: true });
  excludes(world.stored(), "zebra");
});

scenario("an id may be cut short, but not for a purge", async (world) => {
  const memory = inProcess(world);
  const ids = [];
  for (const title of ["Cache", "Cache keys", "Otters"]) {
    ids.push(await memory.remember("fact", title, title));
  }
  const found = async (id) => (await memory.call("get", { id })).id;
  assert.deepEqual([await found("cache"), await found("fact-cache-"), await found("ott")], ids);
  await assert.rejects(found("cac"), /ambiguous: it could be fact-cache, fact-cache-keys/);
  await assert.rejects(memory.call("forget", { id: "otters", purge: true }), /needs the whole id/);
  await assert.rejects(memory.call("forget", { id: "ott", more: ["none"] }), { code: "NOT_FOUND" });
  assert.equal((await memory.call("list")).records.length, 3);
  assert.equal(
    (await memory.call("remember", { kind: "fact", title: "New", body: "", supersedes: "ott" })).id,
    "fact-new",
  );
  await memory.call("forget", { id: ids[0], purge: true });
  await assert.rejects(memory.call("forget", { id: ids[0] }), { code: "NOT_FOUND" });
  await memory.call("forget", { id: "cache-k", more: ["new"] });
  assert.deepEqual((await memory.call("list")).records, []);
});

scenario(
  "review finds each kind, status counts them, and each choice settles one",
  async (world) => {
    const memory = inProcess(world);
    const first = await memory.remember("preference", "Use pnpm", "npm breaks the lockfile");
    const copy = { kind: "trap", title: "Always use pnpm", body: "npm corrupts the lockfile" };
    const reply = await memory.text("remember", copy, AGENT);
    includes(reply, "Saved trap-always-use-pnpm", `similar to ${first}`, `edit ${first}`);
    const stale = await memory.remember("trap", "Old", "Words", { path: ["gone/**"] });
    const original = await memory.remember("decision", "Deploys", "On Mondays");
    const { path } = await memory.call("edit", { id: original });
    const other = read(path).replace("Mondays", "Fridays").replace("Deploys", "Deploy days");
    write(path.replace(/\.md$/, "-conflict-0a1b2c.md"), other);
    const conflict = `${original}-conflict-0a1b2c`;
    const { items } = await memory.call("review");
    assert.deepEqual(
      items.map(({ kind, ids, fix }) => [kind, ids, fix.replace(/ --project \S+$/, "")]),
      [
        ["conflict", [original, conflict], `carryover forget ${conflict}`],
        [
          "duplicate",
          ["trap-always-use-pnpm", first],
          `carryover forget ${first} --reason duplicate`,
        ],
        ["stale", [stale], `carryover forget ${stale} --reason stale`],
      ],
    );
    includes(await memory.text("review"), "- On Mondays", "+ On Fridays", "gone/**");
    includes(await memory.text("status"), "To review: 3");
    await memory.call("settle", { choice: "accept", ids: [conflict] });
    await memory.call("settle", { choice: "keep", ids: [stale, "always"] });
    assert.equal(await bodyOf(memory, original), "On Fridays");
    assert.equal(await memory.remember("decision", "Deploy days", "On Fridays"), original);
    assert.equal((await memory.call("status")).review, 0);
    const { ids, text } = await memory.call("brief");
    assert.equal(ids.length, 4);
    excludes(text, "stale");
  },
);

scenario("gc never deletes by a date that it had to guess", async (world) => {
  const memory = inProcess(world);
  memory.clock.now = Date.parse("2026-03-04T12:00:00Z");
  const { path } = await memory.call("edit", { id: await memory.remember("scratch", "A", "") });
  const dates = { b: "20260304", c: "04.03.2026", d: "02/03/2026", e: "soon", f: "2026-01-05" };
  for (const [name, date] of Object.entries(dates)) {
    write(path.replace(/a\.md$/, `${name}.md`), `---\nupdated: ${date}\n---\n`);
  }
  assert.deepEqual((await memory.call("gc")).records, ["scratch-f"]);
  memory.clock.now = Date.now() + 400 * DAY;
  assert.deepEqual((await memory.call("gc")).records.sort(), ["scratch-a", "scratch-b"]);
  for (const name of ["list", "status"]) {
    includes(await memory.text(name), 'c.md: updated "04.03.2026"', 'd.md: updated "02/03', "e.md");
  }
});
