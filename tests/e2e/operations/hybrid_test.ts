/** The clients run in this process, the server as the executable. */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { checkSharing } from "../../../src/doctor/sync.ts";
import { startServer } from "../../support/mcp.ts";
import { bodiesIn, recordText, slowLine, teammate } from "../../support/team.ts";
import { excludes, includes, posixScenario } from "../../support/world.ts";

async function client(world, { url }, more = "") {
  world.configure(`mode: hybrid\nurl: ${url}\n${more}`);
  return await teammate(world);
}

posixScenario("a server restored from a backup gets back what it lost", async (host, another) => {
  const server = await startServer(host);
  const a = await client(another(), server);
  await a.remember("trap", "Cents", "first");
  await a.syncAll();
  cpSync(host.store, `${host.root}/backup`, { recursive: true });
  await a.remember("trap", "Cents", "second");
  await a.remember("fact", "Newer", "newer");
  await a.syncAll();
  await server.stop();
  Deno.removeSync(host.store, { recursive: true });
  Deno.renameSync(`${host.root}/backup`, host.store);
  assert.deepEqual(bodiesIn(host), ["first"]);
  await startServer(host, { port: server.port });
  await a.syncAll();
  for (const world of [a.world, host]) assert.deepEqual(bodiesIn(world), ["newer", "second"]);
});

posixScenario("a late reply makes no conflict", async (host, another) => {
  let late = 0;
  const delay = (sent) => sent.includes("trap/cents.md") && late++ === 1 ? 1500 : 0;
  await using line = slowLine(await startServer(host), delay);
  const a = await client(another(), line);
  await a.remember("trap", "Cents", "first");
  await a.syncAll();
  for (const body of ["second", "third"]) await a.remember("trap", "Cents", body);
  await a.syncAll();
  assert.ok(late > 2);
  for (const world of [a.world, host]) assert.deepEqual(bodiesIn(world), ["third"]);
});

posixScenario("1,000 records arrive at 4 Mbit/s, the critical one first", async (host, another) => {
  const server = await startServer(host);
  const source = await teammate(host);
  await source.remember("trap", "Fatal", "fatal", { severity: "critical" });
  for (let n = 0; n < 999; n++) source.type(`fact/f${n}`, recordText(`F${n}`, "word ".repeat(200)));
  await using line = slowLine(server, (sent, reply) => (sent.length + reply.length) / 500);
  const a = await client(another(), line);
  const doctor = async () => JSON.stringify(await checkSharing((await a.open()).context));
  const arrived = () => a.world.files(/\/records\//).length;
  let status;
  for (let calls = 0; arrived() === 0; calls++) {
    assert.ok(calls < 30);
    status = await a.call("status");
  }
  assert.ok(a.bodies().includes("fatal"));
  assert.deepEqual([status.behind > 0, status.behind + arrived()], [true, 1000]);
  includes(await doctor(), `Behind the server by ${status.behind} files`);
  await a.call("list");
  assert.deepEqual((await a.syncAll()).failed, []);
  assert.equal(arrived(), 1000);
  excludes(await a.text("status") + await doctor(), "Behind");
});

posixScenario("hybridProjects keeps all else from the server", async (host, another) => {
  const server = await startServer(host);
  await (await teammate(host, "diary")).remember("fact", "Wide", "the server's", { global: true });
  const shop = await client(another(), server, "hybridProjects: [shop]\n");
  const diary = await teammate(shop.world, "diary");
  await shop.remember("trap", "Cents", "for the team");
  await shop.remember("preference", "Tabs", "for me", { global: true });
  await diary.remember("fact", "Dear", "private");
  for (const project of [shop, diary]) await project.syncAll();
  assert.deepEqual(bodiesIn(host), ["for the team", "the server's"]);
  assert.deepEqual(shop.bodies(), ["for me", "for the team", "private"]);
  assert.equal((await diary.call("status")).queued, 0);
});

posixScenario("whoever removes a record's file is told of forget, once", async (host, another) => {
  const a = await client(another(), await startServer(host));
  await a.remember("trap", "Cents", "first");
  await a.syncAll();
  Deno.removeSync(`${a.folder}/records/trap/cents.md`);
  await a.syncAll();
  includes((await a.world.run("list")).err, "carryover forget trap-cents");
  assert.deepEqual([(await a.world.run("list")).err, a.bodies()], ["", ["first"]]);
});
