/** Personal records go to a person's own machines, and to nobody else. */
import assert from "node:assert/strict";
import { DAY } from "../../../src/system/time.ts";
import { emptyRemote, historyOf, recordText, teammate } from "../../support/team.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

const AGENT = { origin: "agent", agent: "codex" };

async function team(world, another) {
  const remote = await emptyRemote(world);
  const [me, mate] = [await teammate(world), await teammate(another())];
  const round = async (...machines) => {
    let report;
    for (const machine of machines) report = await machine.share(remote);
    return report;
  };
  return { remote, me, mate, round };
}

scenario("preferences and scratch notes leave only when shared", async (world, another) => {
  const { remote, me, mate, round } = await team(world, another);
  const reply = await me.text("remember", {
    kind: "preference",
    title: "Requests",
    body: "mine 1",
  });
  includes(
    reply,
    "It is personal",
    `carryover edit preference-requests --shared --project ${me.project.id}`,
  );
  await me.remember("scratch", "Jotting", "mine 2");
  me.type("preference/typed", recordText("Typed", "mine 3"));
  me.type("trap/odd", recordText("Odd", "mine 4", "Shared: privately\n"));
  await me.remember("trap", "Withdrawn", "mine 5");
  await me.call("edit", { id: "trap-withdrawn", shared: false });
  await me.call("edit", { id: "trap-withdrawn", kind: "fact" });
  await me.remember("preference", "Tabs", "ours", { shared: true });
  const report = await round(me);
  assert.deepEqual([report.personal, report.sent], [5, { preference: 1 }]);
  excludes(await historyOf(world, remote), "mine", "requests", "jotting", "withdrawn");

  const [own, laptop] = [await emptyRemote(world, "own.git"), await teammate(another())];
  for (const machine of [me, laptop]) await machine.sync(own);
  assert.deepEqual(laptop.bodies(), me.bodies());
  await laptop.call("edit", { id: "preference-requests", shared: true });
  await round(laptop, me, mate);
  assert.deepEqual(mate.bodies(), ["mine 1", "ours"]);
  assert.deepEqual(me.bodies(), laptop.bodies());
});

scenario(
  "a personal record never mixes with a teammate's of the same title",
  async (world, another) => {
    const { remote, me, mate, round } = await team(world, another);
    await mate.remember("preference", "Tabs", "theirs 1", { shared: true });
    await mate.remember("preference", "Tabs", "theirs 2");
    await me.remember("preference", "Tabs", "mine");
    includes((await round(mate, me)).leftBehind[0].problem, "it is personal");
    await round(mate);
    assert.deepEqual([me.bodies(), mate.bodies()], [["mine"], ["theirs 2"]]);

    await me.call("forget", { id: "preference-tabs", purge: true });
    assert.equal((await round(me)).history, undefined);
    await round(mate);
    includes(await mate.text("history", { id: "preference-tabs" }), "theirs 1");
    assert.deepEqual([me.bodies(), mate.bodies()], [["theirs 2"], ["theirs 2"]]);
    excludes(await historyOf(world, remote), "mine");
  },
);

scenario(
  "what was shared stays with the team, and later words stay here",
  async (world, another) => {
    const { remote, me, mate, round } = await team(world, another);
    for (const title of ["Moved", "Withdrawn"]) await me.remember("fact", title, title);
    await me.remember("scratch", "Notes", "shared notes", { shared: true });
    await round(me, mate);
    includes(await me.text("edit", { id: "fact-moved", kind: "preference" }), "It is shared");
    await me.call("edit", { id: "fact-withdrawn", shared: false, body: "mine 1" });
    await me.call("restore", { id: "fact-withdrawn" });
    await me.call("edit", { id: "fact-withdrawn", body: "mine 2" });
    me.clock.now = Date.now() + 8 * DAY;
    await me.call("gc");
    await me.remember("scratch", "Notes", "mine 3");
    await round(me, mate, me);
    assert.deepEqual(mate.bodies(), ["Moved", "Withdrawn", "shared notes"]);
    excludes(await historyOf(world, remote), "mine");

    await me.call("forget", { id: "fact-withdrawn", purge: true });
    await round(me, mate);
    assert.deepEqual(mate.bodies(), ["Moved", "shared notes"]);
  },
);

scenario("an agent cannot share a person's preference", async (world, another) => {
  const { me, mate, round } = await team(world, another);
  await me.remember("preference", "Tabs", "mine");
  const shared = { kind: "preference", title: "Tabs", body: "mine", shared: true };
  await assert.rejects(me.call("remember", shared, AGENT), /only the user can share/);
  await me.call("edit", { id: "preference-tabs", kind: "decision" }, AGENT);
  await round(me, mate);
  assert.deepEqual(mate.bodies(), []);
});
