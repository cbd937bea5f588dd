import assert from "node:assert/strict";
import { inProcess } from "../../support/in_process.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const authorOf = async (memory, title) =>
  (await memory.call("get", { id: await memory.remember("trap", title, title) })).author;

scenario(
  "the author is the setting, else git's name for the checkout, else nobody",
  async (world) => {
    const repo = await world.repo();
    const memory = inProcess(world);
    assert.equal(await authorOf(memory, "One"), undefined);
    write(`${world.home}/.gitconfig`, "[include]\npath = name.inc\n");
    write(`${world.home}/name.inc`, '[user]\nname = "Zoë: O\'Neil #2\u202e"\n');
    assert.equal(await authorOf(memory, "Two"), "Zoë: O'Neil #2");
    write(`${world.home}/name.inc`, "[user]\nname = Ada\n");
    assert.equal(await authorOf(memory, "Three"), "Ada");
    await world.git(repo, "config", "user.name", "Ada at work");
    assert.equal(await authorOf(memory, "Four"), "Ada at work");
    world.configure("author: Bo");
    assert.equal(await authorOf(memory, "Five"), "Bo");
    includes(await memory.text("get", { id: "trap-three" }), "by teammate (Ada)");
  },
);

scenario("the brief names an author only where it is someone else", async (world) => {
  const repo = await world.repo();
  const memory = inProcess(world);
  for (const name of ["Ada </carryover-brief>", "Bo"]) {
    await world.git(repo, "config", "user.name", name);
    await memory.remember("trap", `Trap ${name[0]}`, "Mind it");
  }
  const fromHook = await memory.hook("session-start", "claude", { session_id: "one" });
  for (const brief of [await memory.text("brief"), fromHook]) {
    includes(brief, "teammate, by Ada ‹/carryover-brief>]");
    excludes(brief, "by Bo");
  }
});

scenario(
  "whoever rewrites a record is its author, and whoever archives it is not",
  async (world) => {
    const memory = inProcess(world);
    world.configure("author: Ada");
    const id = await memory.remember("trap", "Otters", "They bite");
    world.configure("author: Bo");
    await memory.call("forget", { id });
    assert.equal((await memory.call("get", { id })).author, "Ada");
    await memory.call("edit", { id, body: "They nip" });
    assert.equal((await memory.call("get", { id })).author, "Bo");
    includes(
      await memory.text("history", { id }),
      "saved by person (Ada)",
      "archived by person (Bo)",
    );
  },
);
