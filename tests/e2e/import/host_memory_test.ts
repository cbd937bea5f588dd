/** Hosts' own memory, through the executable: import, the settings, and a server. */
import assert from "node:assert/strict";
import { claudeMemoryFolder, noteText } from "../../support/host_memory.ts";
import { startServer } from "../../support/mcp.ts";
import { emptyRemote, historyOf, SHOP, teammate } from "../../support/team.ts";
import { excludes, includes, pause, scenario, snapshot, write } from "../../support/world.ts";

const save = (world, name, body, cwd = world.cwd) =>
  write(`${claudeMemoryFolder(world, cwd)}/${name}.md`, noteText("feedback", `On ${name}`, body));

async function stop(world, options) {
  await pause(25);
  await world.hook("stop", "claude", { session_id: crypto.randomUUID() }, options);
}

const briefOf = (world, host) =>
  world.context("session-start", { session_id: crypto.randomUUID(), source: "startup" }, host);

scenario("import files each folder's facts under its project, once", async (world) => {
  const [shop, blog] = [await world.repo("my.shop"), await world.repo("blog")];
  save(world, "mocks", "Test against a real database.", shop);
  save(world, "drafts", "Publish on Mondays.", blog);
  save(world, "lost", "Its folder is gone.", `${world.root}/work/gone`);
  includes(await world.ok("import --dry-run"), "claude's own memory: 2 new; 1 of no known project");
  assert.deepEqual(world.files(/\.md$/), []);
  assert.equal((await world.json("import --host codex")).records, 0);
  assert.equal((await world.json("import")).records, 2);
  includes(await world.ok("import"), "2 already known", "0 records");
  const brief = await briefOf(world, "codex");
  includes(brief, "Test against a real database.");
  excludes(brief, "Mondays", "gone");
  excludes(await briefOf(world, "claude"), "real database");
});

const SETTINGS = ["capture: off", "capture: metadata", "ignore: [shop*]", "hostMemory: false"];

for (const setting of SETTINGS) {
  scenario(`"${setting}" keeps a host's memory out`, async (world) => {
    await world.repo();
    save(world, "before", "Written beforehand.");
    await pause(50);
    world.configure(`${setting}\n`);
    await pause(50);
    save(world, "meanwhile", "Written meanwhile.");
    await stop(world);
    await world.ok("import");
    excludes(world.stored(), "Written", "meanwhile");

    world.configure("budget: 8192\n");
    await stop(world);
    includes(world.stored(), "Written beforehand.");
    await world.ok("import");
    // Only the capture settings promise that what they kept out stays out.
    assert.equal(world.stored().includes("meanwhile"), setting === "hostMemory: false");
  });
}

scenario("what a session wrote under CARRYOVER_OFF=1 is never picked up", async (world) => {
  await world.repo();
  const old = save(world, "before", "Written beforehand.");
  Deno.utimeSync(old, new Date("2026-01-01"), new Date("2026-01-01"));
  const off = { env: { CARRYOVER_OFF: "1" } };
  await world.hook("prompt", "claude", { session_id: "off", prompt: "Take a note" }, off);
  save(world, "meanwhile", "Written meanwhile.");
  // Another session stops first.
  await stop(world);
  await world.hook("stop", "claude", { session_id: "off" }, off);
  excludes(world.stored(), "Written");
  await stop(world);
  await world.ok("import");
  includes(world.stored(), "Written beforehand.");
  excludes(world.stored(), "meanwhile");
});

scenario("a stop at which no file has changed reads none, and writes no state", async (world) => {
  await world.repo();
  const path = save(world, "mocks", "Test against a real database.");
  const time = new Date("2026-01-01T00:00:00.500Z");
  Deno.utimeSync(path, time, time);
  await stop(world);
  const stateBefore = snapshot(`${world.store}/state/host-memory`);
  save(world, "mocks", "Test against a fake database.");
  Deno.utimeSync(path, time, time);
  await stop(world);
  excludes(world.stored(), "fake");
  assert.deepEqual(snapshot(`${world.store}/state/host-memory`), stateBefore);
  assert.deepEqual(world.journal().flatMap(({ error }) => error ?? []), []);
});

scenario(
  "in remote mode, a fact is its owner's alone until it is shared",
  async (server, another) => {
    const { url } = await startServer(server);
    const [ann, bob] = [another(), another()];
    for (const [client, author] of [[ann, "ann"], [bob, "bob"]]) {
      await client.repo("shop", SHOP);
      client.configure(`mode: remote\nurl: ${url}\nauthor: ${author}\n`);
    }
    const path = save(ann, "mocks", "Test against a real database.");
    save(bob, "mocks", "Mock the payment gateway.");
    await stop(ann);
    await stop(bob);
    assert.deepEqual(ann.files(/\.md$/), []);
    const annsBrief = await briefOf(ann, "codex");
    includes(annsBrief, "real database");
    excludes(annsBrief, "gateway");
    excludes(await briefOf(ann, "claude"), "real database");
    write(
      `${claudeMemoryFolder(ann, ann.cwd)}/ci.md`,
      noteText("reference", "The CI board", "Ask."),
    );
    await stop(ann);
    excludes(await briefOf(bob, "codex"), "real database", "Left out");

    await ann.ok("edit preference-on-mocks --shared");
    includes(await briefOf(bob, "claude"), "real database");
    Deno.removeSync(path);
    await stop(ann);
    const bobsBrief = await briefOf(bob, "codex");
    includes(bobsBrief, "gateway");
    excludes(bobsBrief, "real database");
  },
);

scenario(
  "a fact reaches the user's other machine, and no team's remote",
  async (world, another) => {
    const [mine, team] = [await emptyRemote(world), await emptyRemote(world, "team.git")];
    const [laptop, desktop] = [await teammate(world), await teammate(another())];
    write(
      `${claudeMemoryFolder(world, world.cwd)}/freeze.md`,
      noteText("project", "The freeze starts in March", "Ask the release team."),
    );
    await laptop.remember("decision", "Orders are queued", "Call enqueueOrder.");
    await stop(world);
    await laptop.share(team);
    const teamHistory = await historyOf(world, team);
    includes(teamHistory, "enqueueOrder");
    excludes(teamHistory, "freeze");
    await laptop.sync(mine);
    await desktop.sync(mine);
    const request = { query: "freeze in March" };
    includes(
      await desktop.text("brief", request, { origin: "agent", agent: "claude" }),
      "release team",
    );
  },
);

scenario("the journal names an unreadable note without the secret in its name", async (world) => {
  await world.repo();
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  write(`${claudeMemoryFolder(world, world.cwd)}/bot_${token}.md`, new Uint8Array([0xe9, 0x20]));
  await stop(world);
  includes(world.journal().at(-1).error, "/memory/bot_", "not UTF-8");
  excludes(world.stored(), token.slice(4));
});
