/** The main job on arm64. An emulated hook would miss its deadline, so commands take its place. */
import assert from "node:assert/strict";
import { claudeSession } from "../support/transcripts.ts";
import { includes, read, scenario, snapshot, write } from "../support/world.ts";

scenario("the runtime under test is the one for arm64", async (world) => {
  const deno = Deno.env.get("CARRYOVER_TEST_DENO");
  includes(read(world.executable), deno);
  includes((await world.exec(deno, ["--version"])).out, "aarch64-unknown-linux-gnu");
});

scenario("a record and an imported session reach search and the brief", async (world) => {
  await world.repo();
  await world.remember("trap", "Totals are in cents €", "Never round");
  const session = claudeSession(world).user("Add gift cards to the checkout").agent("Half done.");
  await world.ok(["import", session.path, "--host", "claude"]);
  includes(await world.ok("search gift cards"), session.name, "checkout");
  includes(await world.ok("brief"), "Task: Add gift cards", "Totals are in cents €");
});

scenario("install adds the hooks, and uninstall restores every byte", async (world) => {
  const settings = write(`${world.home}/.claude/settings.json`, '{\n\t"model": "opus"\n}\n');
  const before = snapshot(world.home, [".carryover"]);
  await world.install("claude");
  includes(read(settings), "carryover-hook session-start");
  await world.uninstall("claude");
  assert.deepEqual(snapshot(world.home, [".carryover"]), before);
});
