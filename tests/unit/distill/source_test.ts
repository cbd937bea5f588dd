import assert from "node:assert/strict";
import { DAY, isoTime } from "../../../src/system/time.ts";
import { storyOf } from "../../support/story.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

const AGENT = { origin: "agent", agent: "codex" };
const SAID = Date.now() - 40 * DAY;

/** A project with two rules of 40 days ago. `sources` has their ids as distill prints them. */
async function distilling(world) {
  const story = await storyOf(world);
  const told = ["Add the export", "Never mock the database", "Always round the totals down"];
  const session = await story.session(told, { from: SAID - 2000, gitBranch: "old-branch" });
  const text = await story.text("distill");
  const sources = told.slice(1).map((words) => new RegExp(`${words}".*\\[(.+)\\]`).exec(text)[1]);
  const save = (title, more = {}) =>
    story.call("remember", { kind: "decision", title, body: "As the user said", ...more }, AGENT);
  return { story, session, sources, save };
}

scenario("a record is dated by its source, named or cited", async (world) => {
  const { story, session, sources: [source], save } = await distilling(world);
  const ways = [
    { source },
    { source: `[${source}]` },
    { source: `${session}:2` },
    { body: `Use the real one. Source: [${source}]` },
    { body: `Use the real one.\n\n**Sources:** \`${source}\`, ${session}:1` },
  ];
  for (const [index, way] of ways.entries()) {
    const record = await story.call("get", await save(`Way ${index}`, way));
    assert.deepEqual(
      [record.created, record.updated, record.distilled, record.savedOn],
      [isoTime(SAID), isoTime(SAID), source, undefined],
    );
  }
  includes(await story.brief(), "40d ago");
  const scratch = await story.call("get", await save("Note", { kind: "scratch", source }));
  assert.ok(Date.parse(scratch.updated) > SAID + DAY);
});

scenario("an unknown source is reported, and loses nothing", async (world) => {
  const { story, session, save } = await distilling(world);
  const unknown = `${session}:0123456789abcdef`;
  await assert.rejects(save("Named", { source: unknown }), /No message .* nothing was saved/);
  assert.deepEqual((await story.call("list")).records, []);
  assert.equal((await save("Cited", { body: `Source: [${unknown}]` })).unknownSource, unknown);
  includes(await story.text("review"), "decision-cited", "Source: not stored here");
  const plain = await save("Plain", { source: "", body: "Source: my-file.ts:12" });
  assert.equal((await story.call("get", plain)).distilled, undefined);
});

scenario("an older source replaces no newer record", async (world) => {
  const { story, sources: [older, newer], save } = await distilling(world);
  const id = await story.remember("decision", "Database", "Mocks are fine now");
  await assert.rejects(save("Database", { source: older }), /newer than the source/);
  await assert.rejects(save("Other", { source: older, supersedes: id }), /newer than the source/);
  assert.deepEqual((await story.call("list")).records.map(({ id }) => id), [id]);
  includes(await story.text("get", { id }), "Mocks are fine now");

  await save("Totals", { source: older, body: "First" });
  await save("Totals", { source: older, body: "Corrected" });
  assert.equal((await save("Totals", { source: newer, body: "Second" })).outcome, "updated");
  includes(await story.text("history", { id: "totals" }), "Corrected");
  await story.call("forget", { id: "decision-totals", purge: true });
  await assert.rejects(save("Totals", { source: newer, body: "Second" }), /was purged/);
});

scenario("review keeps or drops what an agent distilled, for good", async (world) => {
  const { story, sources, save } = await distilling(world);
  const kept = await save("Real database", { source: sources[0] });
  const dropped = await save("Totals", { source: sources[1] });
  await story.remember("fact", "By the user", "Typed in a terminal", { source: sources[0] });
  const { items } = await story.call("review");
  assert.deepEqual(items.map(({ kind, source }) => [kind, source.text]), [
    ["distilled", "Always round the totals down"],
    ["distilled", "Never mock the database"],
  ]);
  includes(await story.text("review"), '"Never mock the database"', `Drop: carryover forget`);
  assert.equal((await story.call("status")).review, 2);

  await story.call("settle", { choice: "keep", ids: [kept.id] });
  await story.call("forget", { id: dropped.id });
  assert.equal((await story.call("get", kept)).updated, isoTime(SAID));
  assert.equal((await save("Real database", { source: sources[0] })).outcome, "skipped");
  assert.equal((await save("Totals", { source: sources[1] })).outcome, "skipped");
  assert.equal((await story.call("status")).review, 0);
  includes(await story.text("distill"), "Nothing to distill");
  excludes(await story.brief(), dropped.id);
});

scenario("a kept record can still go stale", async (world) => {
  const { story, sources: [source], save } = await distilling(world);
  const { id } = await save("Gone", { source, path: ["src/gone.ts"] });
  await story.call("settle", { choice: "keep", ids: [id] });
  assert.deepEqual((await story.call("review")).items.map(({ kind }) => kind), ["stale"]);
});
