/** Work in a host without hooks reaches the next agent, with no import. */
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { inProcess } from "../../support/in_process.ts";
import { layHistory, spokenIn } from "../../support/samples.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

const lay = (world, name) => layHistory(world, { host: name.split("/")[0], name });
const AIDER = "aider/expect-history.json";

async function inUse(world) {
  const memory = inProcess(world, { cwd: await world.repo() });
  await memory.call("brief");
  return memory;
}

for (
  const name of [
    AIDER,
    "cline/expect-history.extension.json",
    "continue/expect-history.story.json",
    "crush/expect-history.story.json",
    "openhands/expect-history.json",
    "roo/expect-history.json",
    "zed/expect-history.json",
    "zed/expect-history.older.json",
  ]
) {
  scenario(`the next call picks up ${name}, once`, async (world) => {
    const memory = await inUse(world);
    const { said } = lay(world, name);
    includes(await memory.text("brief"), said[0]);
    await memory.call("brief");
    assert.equal((await memory.import()).entries, 0);
    assert.deepEqual(spokenIn(world.entries()), said);
  });
}

scenario("what is added later is picked up too", async (world) => {
  const memory = await inUse(world);
  const { path, said } = lay(world, AIDER);
  await memory.call("brief");
  write(path, "\n#### Now the receipts  \n\nThey print.\n\n", { append: true });
  await memory.call("sessions");
  assert.deepEqual(spokenIn(world.entries()), [...said, "Now the receipts", "They print."]);
});

scenario("past, ignored, cloned and other projects' sessions are left alone", async (world) => {
  const memory = await inUse(world);
  const { path } = lay(world, "roo/expect-history.json");
  Deno.utimeSync(path, new Date("2020-01-01"), new Date("2020-01-01"));
  lay(world, AIDER);
  await world.git(world.cwd, "add", ".");
  await memory.call("brief");
  lay(world, "zed/expect-history.json");
  await inProcess(world, { cwd: await world.repo("blog") }).call("brief");
  world.configure(`ignore: ["${world.cwd}"]\n`);
  await memory.call("brief");
  assert.deepEqual(world.entries(), []);
  world.configure("");
  await memory.call("brief");
  assert.deepEqual(world.entries().flatMap(({ host }) => host ?? []), ["zed"]);
});

scenario("the asker's own turn, and an answer that is still arriving, wait", async (world) => {
  const memory = await inUse(world);
  const { path } = lay(world, "crush/expect-history.json");
  const database = new DatabaseSync(path);
  const answer = (parts) =>
    database.prepare(
      "UPDATE messages SET finished_at = NULL, parts = ? WHERE rowid = (SELECT max(rowid) FROM messages)",
    ).run(JSON.stringify(parts));
  answer([{ type: "text", data: { text: "We use" } }]);
  excludes(await memory.text("brief", {}, { origin: "agent", agent: "crush" }), "we use tabs");
  includes(await memory.text("brief", {}, { origin: "agent", agent: "codex" }), "we use tabs");
  answer([{ type: "text", data: { text: "We use tabs." } }, { type: "finish", data: {} }]);
  await memory.call("brief");
  assert.deepEqual(spokenIn(world.entries()).slice(1), ["We use tabs."]);
  database.close();
});

scenario("a damaged store fails no call, and is told to doctor", async (world) => {
  const memory = await inUse(world);
  const { path, said } = lay(world, "roo/expect-history.json");
  const whole = read(path);
  write(path, whole.slice(0, 99));
  await memory.call("brief");
  includes(world.journal()[0].error, path, "not JSON");
  write(path, whole);
  includes(await memory.text("brief"), said[0]);
});
