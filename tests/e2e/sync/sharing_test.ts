import assert from "node:assert/strict";
import { autoSync } from "../../../src/operations/auto_sync.ts";
import { stdioClient } from "../../support/mcp.ts";
import { bodiesIn, emptyRemote, teammate } from "../../support/team.ts";
import {
  excludes,
  includes,
  pause,
  read,
  scenario,
  slowScenario,
  snapshot,
} from "../../support/world.ts";

/** A machine with two projects and a global record. */
async function busyMachine(world) {
  const [shop, diary] = [await teammate(world), await teammate(world, "diary")];
  await shop.remember("trap", "Cents", "for the team");
  await diary.remember("fact", "Dear", "for the other client");
  await shop.remember("preference", "Tabs", "for me", { global: true });
  return { shop, diary };
}

const everythingIn = (world, remote) => world.git(remote, "log", "-p", "--all");

scenario("each project goes to its own remote, and a bare sync does all", async (world) => {
  const { shop, diary } = await busyMachine(world);
  const [team, other] = [await emptyRemote(world), await emptyRemote(world, "other.git")];
  await world.ok(["sync", "--project", ".", "--remote", team]);
  await world.ok(["sync", "--project", "diary", "--remote", other]);
  await shop.remember("fact", "Later", "later for the team");
  await diary.remember("fact", "Later", "later for the other client");
  assert.equal((await world.json("sync")).peers.length, 2);
  // Naming a remote again does not widen it.
  await world.ok(["sync", "--remote", team]);
  const [teams, others] = [await everythingIn(world, team), await everythingIn(world, other)];
  includes(teams, "later for the team");
  includes(others, "later for the other client");
  excludes(teams, "other client", "diary", "for me");
  excludes(others, "for the team", "shop", "for me");

  Deno.removeSync(team, { recursive: true });
  await diary.remember("fact", "Last", "despite the first remote");
  assert.equal((await world.run("sync")).code, 1);
  includes(await everythingIn(world, other), "despite the first remote");
  await world.ok("sync --project . --unshare");
  await world.ok("sync");
});

for (const flag of ["--remote", "--bundle"]) {
  scenario(`${flag} for one project takes in no other`, async (world, another) => {
    await busyMachine(world);
    const place = flag === "--remote" ? await emptyRemote(world) : `${world.root}/all.bundle`;
    includes(
      await world.ok(["sync", flag, place, "--yes"]),
      "The whole vault goes to",
      "diary",
      "global",
    );
    excludes(await world.ok(["sync", flag, place]), "The whole vault");
    const second = await teammate(another());
    includes(await second.world.ok(["sync", "--project", ".", flag, place]), "left alone");
    assert.deepEqual(second.bodies(), ["for the team"]);
  });
}

slowScenario("a project's bundle stays one project's, and encrypted", async (world, another) => {
  await busyMachine(world);
  const far = another();
  const { shop } = await busyMachine(far);
  await shop.remember("fact", "Far", "from afar");
  Deno.mkdirSync(`${world.root}/stick`);
  const bundle = `${world.root}/stick/shop.bundle`;
  const key = (passphrase) => ({ env: { CARRYOVER_PASSPHRASE: passphrase } });
  await world.ok(["sync", "--project", ".", "--bundle", bundle, "--encrypt"], key("grüne Otter"));

  const state = () => [snapshot(far.store), snapshot(`${world.root}/stick`)];
  const before = state();
  for (const [options, why] of [[key("wrong"), "Wrong passphrase"], [{}, "CARRYOVER_PASSPHRASE"]]) {
    const { code, err } = await far.run(["sync", "--bundle", bundle], options);
    assert.deepEqual([code, state()], [1, before]);
    includes(err, why);
  }
  const { projects, outgoing } = await far.json(["sync", "--bundle", bundle], key("grüne Otter"));
  assert.deepEqual(projects, [shop.project.id]);
  assert.ok(outgoing.every(({ path }) => path.includes(shop.project.id)));
  assert.deepEqual(Object.keys(snapshot(`${world.root}/stick`)), ["shop.bundle"]);
  assert.ok(read(bundle).startsWith("age-encryption.org/v1\n"));
  await world.ok(["sync", "--bundle", bundle], key("grüne Otter"));
  assert.ok(bodiesIn(world).includes("from afar"));
});

async function until(isSo) {
  for (let tries = 0; !await isSo(); tries++) {
    assert.ok(tries < 600, `Never came true: ${isSo}`);
    await pause(100);
  }
}

scenario("with autoSync the MCP server syncs, and no hook does", async (world, another) => {
  const remote = await emptyRemote(world);
  const [a, b] = [await teammate(world), await teammate(another())];
  for (const machine of [a, b]) await machine.share(remote, { remember: true });
  await a.remember("trap", "Cents", "from a teammate");
  await a.syncAll();
  const idle = await stdioClient(b.world);
  await idle.call("remember", { kind: "fact", title: "Early", body: "before autoSync" });
  await idle.client.close();
  b.world.configure("autoSync: true\n");
  await b.world.context("session-start", {});
  assert.deepEqual(b.bodies(), ["before autoSync"]);

  const { client, call } = await stdioClient(b.world);
  await until(() => b.bodies().includes("from a teammate"));
  await call("remember", { kind: "fact", title: "Reply", body: "from the agent" });
  await until(async () => (await everythingIn(world, remote)).includes("from the agent"));

  Deno.renameSync(remote, `${remote}.moved`);
  assert.ok(!(await call("remember", { kind: "fact", title: "Off", body: "offline" })).isError);
  await until(async () => (await call("status")).text.includes("autoSync: Cannot read"));
  await client.close();
  includes((await b.world.run("doctor")).out, "autoSync: Cannot read");
  Deno.renameSync(`${remote}.moved`, remote);
  await b.world.ok("sync");
  excludes(await b.text("status"), "autoSync");
});

scenario("a trap that stops a command is announced, by any sync", async (world, another) => {
  const remote = await emptyRemote(world);
  const [a, b] = [await teammate(world), await teammate(another())];
  for (const machine of [a, b]) await machine.share(remote, { remember: true });
  const send = async (title, command) => {
    await a.remember("trap", title, "ask first", { command: [command], stop: true });
    await a.syncAll();
  };
  await send("No resets", "git reset --hard");
  includes(await b.world.ok("sync"), "received: trap-no-resets", "stops a command");

  await send("No drops", "dropdb");
  b.world.configure("autoSync: true\n");
  await autoSync((await b.open()).context, () => Promise.resolve([]));
  const news = "Sync brought a trap that stops a command: trap-no-drops";
  includes(await b.world.context("session-start", {}), news);
  includes((await b.world.run("list")).err, news);
  excludes((await b.world.run("list")).err, news);
});
