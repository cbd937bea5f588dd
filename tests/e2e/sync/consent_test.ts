/** Nothing leaves unless it was chosen. */
import assert from "node:assert/strict";
import { exists } from "../../../src/system/files.ts";
import { bodiesIn, emptyRemote, historyOf, teammate } from "../../support/team.ts";
import {
  excludes,
  includes,
  posixScenario,
  read,
  scenario,
  snapshot,
  write,
} from "../../support/world.ts";

async function refused(world, args, why, options) {
  const { code, err } = await world.run(args, options);
  assert.equal(code, 1, `${args}: ${err}`);
  includes(err, why);
}

async function twoProjects(world, whose = "my") {
  const [shop, diary] = [await teammate(world), await teammate(world, "diary")];
  await shop.remember("trap", `Cents ${whose}`, `${whose} shop note`);
  await diary.remember("fact", `Dear ${whose}`, `${whose} diary note`);
  return { shop, diary };
}

scenario("the whole vault goes to a new place only with a yes", async (world) => {
  await twoProjects(world);
  const [remote, bundle] = [await emptyRemote(world), `${world.root}/all.bundle`];
  const before = snapshot(remote);
  for (const place of [["--remote", remote], ["--bundle", bundle]]) {
    await refused(world, ["sync", ...place], "add --yes");
    assert.deepEqual([snapshot(remote), exists(bundle)], [before, false]);
  }
  assert.equal((await world.run("sync")).code, 2);
  includes(await world.ok(["sync", "--bundle", bundle, "--yes"]), "sent 1 fact, 1 trap;");
  await world.ok(["sync", "--bundle", bundle]);
  // Another stick, mounted in the same place.
  Deno.removeSync(bundle);
  await refused(world, ["sync", "--bundle", bundle], "add --yes");
});

scenario("a yes for one bundle is none for another at the same path", async (world, another) => {
  await twoProjects(world);
  const bundle = `${world.root}/all.bundle`;
  await world.ok(["sync", "--bundle", bundle, "--yes"]);
  Deno.removeSync(bundle);
  const { shop } = await twoProjects(another(), "their");
  await shop.sync(undefined, { bundle });
  await refused(world, ["sync", "--bundle", bundle], "add --yes");
  excludes(await historyOf(world, bundle), "my ");
});

for (const flag of ["--remote", "--bundle"]) {
  scenario(`a project that a teammate adds to a ${flag} stays here`, async (world, another) => {
    const place = flag === "--remote" ? await emptyRemote(world) : `${world.root}/shop.bundle`;
    const mate = another();
    await twoProjects(world);
    await twoProjects(mate, "their");
    await world.ok(["sync", "--project", ".", flag, place]);
    await mate.ok(["sync", flag, place]);
    await mate.ok(["sync", "--project", "diary", flag, place]);
    includes(await world.ok(["sync", flag, place]), "left alone");
    excludes(await historyOf(world, place), "my diary note");
    assert.deepEqual(bodiesIn(world), ["my diary note", "my shop note", "their shop note"]);
    await world.ok(["sync", flag, place, "--yes"]);
    includes(await historyOf(world, place), "my diary note");
  });
}

scenario("a repository that holds anything else is refused", async (world) => {
  const { shop } = await twoProjects(world);
  const hosted = async (name, branch, files) => {
    const work = await world.repo(`start-${name}`);
    for (const file of files) write(`${work}/${file}`, "1\n");
    await world.git(work, "add", ".");
    await world.git(work, "commit", "-qm", "More", "--allow-empty");
    const remote = await emptyRemote(world, `${name}.git`);
    await world.git(work, "push", "-q", remote, `main:${branch}`);
    return remote;
  };
  const [unpushed, mirror] = [
    await emptyRemote(world, "new.git"),
    await emptyRemote(world, "mirror.git"),
  ];
  await world.git(shop.cwd, "remote", "add", "backup", unpushed);
  await world.git(shop.cwd, "push", "-q", mirror, "main");
  const cases = [
    [await hosted("master", "master", []), "the branch master"],
    [await hosted("code", "main", ["src/a.ts"]), '"src/a.ts"'],
    [await hosted("lookalike", "main", ["format", "Makefile"]), '"Makefile"'],
    [unpushed, "a repository for code"],
    [mirror, "a repository for code"],
  ];
  for (const [remote, why] of cases) {
    const before = snapshot(remote);
    await refused(world, ["sync", "--project", ".", "--remote", remote, "--yes"], why);
    assert.deepEqual(snapshot(remote), before);
  }
  assert.deepEqual(world.files(/./, "state/sync"), []);
  await shop.share(await hosted("readme", "main", ["LICENSE"]));
});

scenario("a bad bundle is an error, and a passphrase is never ignored", async (world) => {
  const { shop } = await twoProjects(world);
  const bundle = `${world.root}/shop.bundle`;
  const sync = ["sync", "--project", ".", "--bundle", bundle];
  const withPassphrase = { env: { CARRYOVER_PASSPHRASE: "otter" } };
  await shop.share(undefined, { bundle });
  const whole = Deno.readFileSync(bundle);
  const cases = [
    [new Uint8Array(), "is empty"],
    [whole.slice(0, -30), "damaged"],
    [whole.slice(0, 10), "damaged"],
    [whole, "is not encrypted", withPassphrase],
  ];
  for (const [bytes, why, options] of cases) {
    await refused(world, [...sync.slice(0, -1), write(bundle, bytes), "--yes"], why, options);
    assert.deepEqual(Deno.readFileSync(bundle), bytes);
  }
  Deno.removeSync(bundle);
  await world.ok(sync, withPassphrase);
  assert.ok(read(bundle).startsWith("age-encryption.org/"));
});

scenario("a team gets sessions only with --sessions, and under a name", async (world, another) => {
  const remote = await emptyRemote(world);
  world.configure("syncSessions: true\nauthor: first-author\n");
  const [me, mate] = [await teammate(world), await teammate(another())];
  const session = await me.converse("one", ["Feed the otter, and never use gloves", "Fed"]);
  const share = ["sync", "--project", ".", "--remote", remote];
  includes(await world.ok(share), "kept here: the sessions");
  excludes(await historyOf(world, remote), "otter");
  includes(await world.ok([...share, "--sessions"]), "sent 1 session;");
  await me.converse("two", ["Count the minks", "Done"]);
  await me.syncAll();
  await world.ok("sync --project . --no-sessions");
  await me.converse("three", ["Weigh the seal", "Done"]);
  await me.syncAll();
  await mate.share(remote, { sessions: true });
  assert.deepEqual(mate.world.said().sort(), [
    "Count the minks",
    "Done",
    "Fed",
    "Feed the otter, and never use gloves",
  ]);
  const calls = [["brief"], ["handoff"], ["sessions"], ["search", { query: "otter" }], ["get", {
    id: session,
  }], ["get", { id: `${session}:1` }]];
  for (const [name, input] of calls) {
    assert.match(await mate.text(name, input), /stored data[^]*teammate first-author/, name);
    excludes(await me.text(name, input), "teammate");
  }
  excludes(await mate.text("distill"), "gloves");
});

posixScenario(
  "a lock that a killed push left is named, and removed once it is old",
  async (world) => {
    const remote = await emptyRemote(world);
    const { shop } = await twoProjects(world);
    const lock = write(`${remote}/refs/heads/main.lock`, "");
    await assert.rejects(shop.share(remote), ({ message }) => message.includes(`delete "${lock}"`));
    Deno.utimeSync(lock, new Date(0), new Date(Date.now() - 120_000));
    await shop.share(remote);
    includes(await historyOf(world, remote), "my shop note");
  },
);
