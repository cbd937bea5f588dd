/** A server is for several people: each sees only their own personal records. */
import assert from "node:assert/strict";
import { httpClient, startServer } from "../../support/mcp.ts";
import { bodiesIn, emptyRemote, historyOf, SHOP, teammate } from "../../support/team.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

async function client(host, world, { url }, name, mode, ...flags) {
  const { token } = await host.json(["token", "add", name, ...flags]);
  world.env.CARRYOVER_TOKEN = token;
  world.configure(`mode: ${mode}\nurl: ${url}\nsyncSessions: true\n`);
  return { ...await teammate(world), token };
}

scenario("no route gives one person's preferences to another", async (host, another) => {
  const owner = await teammate(host);
  const server = await startServer(host);
  const people = { owner };
  for (const [name, mode] of [["near", "hybrid"], ["far", "remote"], ["farther", "remote"]]) {
    people[name] = await client(host, another(), server, name, mode);
  }
  for (const [name, person] of Object.entries(people)) {
    for (const kind of ["preference", "scratch"]) {
      await person.remember(kind, "Otter care", `otters once by-${name}-only`);
      await person.remember(kind, "Otter care", `otters by-${name}-only`);
    }
    await person.remember("preference", `Wide ${name}`, `otters by-${name}-only`, { global: true });
    await person.remember("preference", `Shared ${name}`, `otters from-${name}.`, { shared: true });
  }
  await people.near.syncAll();
  const ids = host.files(/otter-care/).map((path) => path.replace(/.*\/(\w+)\/(.*)\.md/, "$1-$2"));
  assert.equal(ids.length, 6);
  for (const [name, person] of Object.entries(people)) {
    const calls = [
      ["brief"],
      ["list", { all: true }],
      ["review"],
      ["search", { query: "otters", limit: 50, allProjects: true }],
      ...ids.flatMap((id) => [["get", { id }], ["history", { id }]]),
    ];
    let told = await person.hook("session-start", "claude", { session_id: name });
    told += await person.hook("prompt", "claude", { session_id: `${name}2`, prompt: "otter care" });
    for (const call of calls) told += await person.text(...call).catch(String);
    if (name !== "owner") told += person.world.stored();
    assert.deepEqual(new Set(told.match(/by-\w+-only/g)), new Set([`by-${name}-only`]));
    includes(told, ...Object.keys(people).map((other) => `from-${other}.`));
  }
  excludes(host.stored(), "by-near-only");
  await assert.rejects(people.far.call("forget", { id: "preference-otter-care", purge: true }));
  await assert.rejects(
    people.far.call("edit", { id: "preference-shared-near", shared: false }),
    /only its author/,
  );

  const { client: mcp, call } = await httpClient(server.url, { token: people.far.token });
  const { text } = await call("search", { project: SHOP, query: "otters", limit: 50 });
  assert.deepEqual(new Set(text.match(/by-\w+-only/g)), new Set(["by-far-only"]));
  await mcp.close();
});

scenario("a token for one project gets sessions only with --sessions", async (host, another) => {
  const me = await client(
    host,
    another(),
    await startServer(host),
    "near",
    "hybrid",
    "--project",
    SHOP,
  );
  await me.converse("talk", ["Feed the otter"]);
  await me.remember("fact", "Sent", "sent");
  await me.syncAll();
  assert.deepEqual([bodiesIn(host), host.said()], [["sent"], []]);
  await me.world.ok("sync --project . --sessions");
  assert.deepEqual([host.said(), host.entries()[0].author], [["Feed the otter"], "near"]);
});

scenario("the server gets sessions, and a git remote beside it does not", async (host, another) => {
  const [server, world] = [await startServer(host), another()];
  const me = await client(host, world, server, "near", "hybrid", "--project", SHOP);
  const remote = await emptyRemote(world);
  await me.converse("talk", ["Feed the otter"]);
  await me.share(remote, { remember: true });
  includes((await world.run("sync --project . --sessions")).err, "Nothing was sent", server.url);
  assert.deepEqual(host.said(), []);
  await world.ok(["sync", "--project", ".", "--remote", server.url, "--sessions"]);
  await world.ok("sync");
  assert.deepEqual(host.said(), ["Feed the otter"]);
  excludes(await historyOf(world, remote), "otter");
});
