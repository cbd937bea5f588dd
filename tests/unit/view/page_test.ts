/** What goes into the page. `tests/tools/view/` opens it in a browser. */
import assert from "node:assert/strict";
import { sessionsForPage } from "../../../src/view/sessions.ts";
import { writeOverview } from "../../../src/view/write.ts";
import { HOUR } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { excludes, includes, read, scenario } from "../../support/world.ts";

scenario("the newest conversations get the room, and a long one keeps its ends", async (world) => {
  const memory = inProcess(world);
  const turns = (name, length) => Array.from({ length }, (_, n) => `${name} turn ${n}`);
  for (const [age, name] of ["long", "short", "old", "oldest"].entries()) {
    await memory.converse(name, turns(name, name === "short" ? 2 : 40), Date.now() - age * HOUR);
  }
  const { sessions, conversations } = await sessionsForPage(
    { ...await memory.open(), caller: { origin: "person" } },
    { listed: 3, conversations: 1500, oneConversation: 1600 },
  );
  assert.deepEqual(sessions.map(({ id, conversation }) => [id, conversation]), [
    ["claude-long", 0],
    ["claude-short", 1],
    ["claude-old", undefined],
  ]);
  const kept = JSON.parse(conversations[0]).filter(({ type }) => type !== "gap");
  assert.deepEqual([kept[0].text, kept.at(-1).text], ["long turn 0", "long turn 39"]);
  assert.equal(kept.length + sessions[0].cut, 40);
});

scenario("a purge takes the pages that held the session with it", async (world) => {
  const memory = inProcess(world);
  const id = await memory.converse("a", ["Rename the pangolin module everywhere"]);
  const { context, project } = await memory.open();
  includes(read(await writeOverview(context, project)), "pangolin");
  await memory.call("forget", { id, purge: true });
  excludes(world.stored(), "pangolin");
});

scenario("writing the page does not use up the brief's weekly reminder", async (world) => {
  const memory = inProcess(world);
  for (let n = 0; n < 20; n++) await memory.converse(`s${n}`, [`Rename module ${n} today`, "Done"]);
  const { context, project } = await memory.open();
  await writeOverview(context, project);
  includes(await memory.text("brief"), "carryover distill");
});
