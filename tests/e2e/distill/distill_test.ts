import assert from "node:assert/strict";
import { DAY, isoTime } from "../../../src/system/time.ts";
import { startServer } from "../../support/mcp.ts";
import { emptyRemote, teammate } from "../../support/team.ts";
import { includes, scenario } from "../../support/world.ts";

const AGENT = { origin: "agent", agent: "codex" };
const SAID = Date.now() - 40 * DAY;
const TOLD = ["Never edit src/gone.ts by hand", "Noted.", "Always round the totals down", "Ok."];
const sourceOf = (text, words) => new RegExp(`- "${words}.*\\[(.+)\\]`).exec(text)[1];

scenario("distill, remember and review work in remote mode", async (host, another) => {
  await (await teammate(host)).converse("first", TOLD, SAID);
  const client = another();
  client.configure(`mode: remote\nurl: ${(await startServer(host)).url}\n`);
  await teammate(client);
  const text = await client.ok("distill");
  includes(text, "Not in the repository now: src/gone.ts");
  const remember = ["remember", "Generated file", "--source", sourceOf(text, "Never edit")];
  client.env.CLAUDECODE = "1";
  includes(await client.ok(remember), `dated ${isoTime(SAID).slice(0, 10)}`);
  includes(await client.ok(["distill", "--done"]), "Retired the 2 candidates", "None remain");
  includes(await client.ok("distill"), "Nothing to distill");
  includes(await client.ok("review"), "Distilled: ", TOLD[0]);
});

scenario("changes that keep a source's date reach another machine", async (world, another) => {
  const [desk, laptop] = [await teammate(world), await teammate(another())];
  const remote = await emptyRemote(world);
  await desk.converse("first", TOLD, SAID);
  const source = sourceOf(await desk.text("distill"), "Always round");
  const sync = async () => {
    await desk.sync(remote);
    await laptop.sync(remote);
  };
  for (const body of ["Round down", "Round totals down", "Round down"]) {
    await desk.call("remember", { kind: "decision", title: "Totals", body, source }, AGENT);
    await sync();
    assert.deepEqual(laptop.bodies(), [body]);
  }
  includes(await laptop.text("review"), "Source: not stored here");
  await desk.call("settle", { choice: "keep", ids: ["totals"] });
  await sync();
  includes(await laptop.text("review"), "Nothing needs review");
});
