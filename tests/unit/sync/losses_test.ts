/** Ways in which a sync or a link could lose something, on real disks and through real git. */
import assert from "node:assert/strict";
import { linkProjects } from "../../../src/sync/link.ts";
import { DAY } from "../../../src/system/time.ts";
import { emptyRemote, recordText, teammate } from "../../support/team.ts";
import { excludes, includes, posixScenario, read, scenario, write } from "../../support/world.ts";

/** Two machines, with one record that both have. `round` syncs those given, in turn. */
async function pair(world, another, ...flags) {
  const remote = await emptyRemote(world, "memory.git", ...flags);
  const [a, b] = [await teammate(world), await teammate(another())];
  const round = async (...machines) => {
    let report;
    for (const machine of machines) report = await machine.sync(remote);
    return report;
  };
  await a.remember("trap", "Cents", "first");
  await round(a, b);
  return { remote, a, b, round };
}

const utf16 = (text) =>
  new Uint8Array(Uint16Array.from(`\uFEFF${text}`, (letter) => letter.charCodeAt(0)).buffer);

scenario("a record saved again outlives a second purge of the old", async (world, another) => {
  const { a, b, round } = await pair(world, another);
  for (const machine of [a, b]) await machine.call("forget", { id: "trap-cents", purge: true });
  await round(a);
  await a.remember("trap", "Cents", "clean");
  await round(a, b, a);
  assert.deepEqual([a.bodies(), b.bodies()], [["clean"], ["clean"]]);
});

scenario("a purge takes conflict copies and history, everywhere", async (world, another) => {
  const { a, b, round } = await pair(world, another);
  await a.remember("trap", "Cents", "zebra one");
  await b.remember("trap", "Cents", "zebra two");
  assert.equal((await round(a, b)).conflicts.length, 1);
  await round(a);
  assert.deepEqual(a.bodies(), ["zebra one", "zebra two"]);
  await a.call("forget", { id: "trap-cents", purge: true });
  await round(a, b);
  for (const machine of [a, b]) excludes(machine.world.stored(), "zebra");
});

scenario("what a merge replaced can be restored after 30 days", async (world, another) => {
  const { a, b, round } = await pair(world, another);
  await a.remember("trap", "Cents", "second");
  await round(a, b);
  b.clock.now = Date.now() + 31 * DAY;
  await b.call("gc");
  await b.call("restore", { id: "trap-cents" });
  assert.deepEqual((await round(b, a)).conflicts, []);
  assert.deepEqual([a.bodies(), b.bodies()], [["first"], ["first"]]);
});

scenario("a session that expires on one machine stays on the other", async (world, another) => {
  const { a, b, round } = await pair(world, another);
  for (const machine of [a, b]) machine.world.configure("syncSessions: true\n");
  await a.converse("old", ["Feed the otter"], Date.now() - 40 * DAY);
  await round(a, b);
  assert.deepEqual(b.world.said(), ["Feed the otter"]);
  b.world.configure("syncSessions: true\nretainDays: 30\n");
  await b.call("gc");
  await round(b, a);
  assert.deepEqual([a.world.said(), b.world.said()], [["Feed the otter"], []]);
});

scenario("UTF-16 travels as it is, and bad files hold nothing up", async (world, another) => {
  const { remote, a, b, round } = await pair(world, another);
  const wide = utf16(recordText("Wide", "Grüße"));
  a.type("fact/wide", wide);
  a.type("fact/huge", recordText("Huge", "x".repeat(600_000)));
  a.type("fact/broken", "---\ntitle: [\n---\n");
  const named = ({ leftBehind }) => leftBehind.map(({ path }) => path.split("/").at(-1));
  assert.deepEqual(named(await round(a)), ["broken.md", "huge.md"]);

  await world.git(world.root, "clone", "-q", remote, "clone");
  const clone = `${world.root}/clone`;
  write(`${clone}/projects/${a.project.id}/records/fact/big.md`, "x".repeat(600_000));
  await world.git(clone, "add", ".");
  await world.git(clone, "commit", "-qm", "By hand");
  await world.git(clone, "push", "-q");
  assert.deepEqual(named(await round(b)), ["big.md"]);
  assert.deepEqual(Deno.readFileSync(`${b.folder}/records/fact/wide.md`), wide);
  assert.equal(b.bodies().length, 2);
});

posixScenario("a push that fails makes no conflict", async (world, another) => {
  const { remote, a, b, round } = await pair(world, another);
  await a.remember("trap", "Cents", "second");
  await round(a);
  await b.remember("fact", "Other", "other");
  const hook = write(`${remote}/hooks/pre-receive`, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  await assert.rejects(round(b), /Cannot push/);
  Deno.removeSync(hook);
  await a.remember("trap", "Cents", "third");
  await round(a, b, a);
  for (const machine of [a, b]) assert.deepEqual(machine.bodies(), ["other", "third"]);
});

scenario("a remote that was put back gets what it lost", async (world, another) => {
  const { remote, a, b, round } = await pair(world, another);
  const before = await world.git(remote, "rev-parse", "main");
  await a.remember("trap", "Cents", "second");
  await a.remember("fact", "New", "new");
  await round(a);
  await world.git(remote, "update-ref", "refs/heads/main", before);
  await round(a, b);
  for (const machine of [a, b]) assert.deepEqual(machine.bodies(), ["new", "second"]);
});

scenario("a git that defaults to SHA-256 or reftable syncs", async (world, another) => {
  world.env.GIT_DEFAULT_REF_FORMAT = "reftable";
  world.env.GIT_DEFAULT_HASH = "sha256";
  const { b } = await pair(world, another);
  assert.deepEqual(b.bodies(), ["first"]);
  const plain = await emptyRemote(b.world);
  await (await teammate(world, "till")).sync(plain);
  includes(await b.world.git(plain, "ls-tree", "-r", "main"), "cents.md");
  // Each local repository has the hash of its own remote, whatever the default is.
  const configs = world.files(/\/config$/, "state/sync").map((path) => read(path));
  assert.deepEqual(configs.map((config) => config.includes("sha256")).sort(), [false, true]);
  excludes(configs.join(), "reftable");
});

for (const way of ["into", "from"]) {
  scenario(`a link ${way} a project with a purge keeps the other's record`, async (world) => {
    const [shop, fork] = [await teammate(world), await teammate(world, "fork")];
    await shop.remember("trap", "Cents", "purged");
    await shop.call("forget", { id: "trap-cents", purge: true });
    await fork.remember("trap", "Cents", "live");
    const wide = utf16(recordText("Wide", "Grüße"));
    fork.type("fact/wide", wide);
    const [from, into] = way === "into" ? [fork, shop] : [shop, fork];
    await linkProjects((await shop.open()).context, from.project.id, into.project.id);
    includes(await shop.text("get", { id: "trap-cents" }), "live");
    assert.deepEqual(Deno.readFileSync(`${into.folder}/records/fact/wide.md`), wide);
  });
}

scenario("only a session's purge drops the session index", async (world, another) => {
  const { a, b, round } = await pair(world, another);
  const both = [a, b];
  for (const machine of both) machine.world.configure("syncSessions: true\n");
  await a.remember("trap", "Cents", "zebra");
  const session = await a.converse("talk", ["Feed the otter"]);
  await round(a, b);
  for (const machine of both) {
    includes(await machine.text("search", { query: "otter zebra" }), session);
  }
  const indexes = () => both.flatMap(({ world }) => world.files(/sessions\.sqlite$/, "state"));
  await a.call("forget", { id: "trap-cents", purge: true });
  await round(a, b);
  assert.equal(indexes().length, 2);
  for (const machine of both) excludes(machine.world.stored(), "zebra");
  await a.call("forget", { id: session, purge: true });
  await round(a, b);
  assert.deepEqual(indexes(), []);
  for (const machine of both) excludes(machine.world.stored(), "otter");
});
