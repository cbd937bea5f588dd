/** Which work a handoff note joins. */
import assert from "node:assert/strict";
import { DAY } from "../../../src/system/time.ts";
import { steps, storyOf } from "../../support/story.ts";
import { emptyRemote, teammate } from "../../support/team.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

const { answer, commit, edit, record } = steps;
const TASK = "Add CSV export to the invoices page";
const DONE = [TASK, edit("export.ts"), commit("Export"), answer("The export works")];
const OTHER = ["Fix the login redirect loop", edit("login.ts"), commit("Fix"), answer("Done")];
const longAgo = (gitBranch = "export") => ({ from: Date.now() - 300.5 * DAY, gitBranch });

const activeIn = async (story) =>
  (await story.call("sessions", { active: true })).sessions.map((
    { id, looseEnds },
  ) => [id, ...looseEnds]);

for (const [option, looseEnd] of [["--next", "open steps"], ["--failed", "a note"]]) {
  scenario(
    `a person's ${option} joins old work of a deleted branch, which is then unfinished`,
    async (world) => {
      const story = await storyOf(world);
      await world.git(story.cwd, "switch", "-qc", "export");
      await world.git(story.cwd, "switch", "-q", "main");
      await world.git(story.cwd, "branch", "-D", "export");
      const work = await story.session(DONE, longAgo());
      await world.ok(["handoff", option, "Quote commas"]);
      const brief = await story.brief();
      includes(
        brief,
        "from claude, 300d ago, with a note added just now",
        `Task: ${TASK}`,
        "The export works",
        "Quote commas",
      );
      assert.deepEqual(await activeIn(story), [[work, looseEnd]]);
      assert.equal((await story.call("sessions")).sessions.length, 1);
    },
  );
}

scenario(
  "a note after resume joins the picked work, and is listed without the pick",
  async (world) => {
    const story = await storyOf(world);
    const picked = await story.session(DONE, longAgo());
    const latest = await story.session(OTHER);
    await world.ok(["resume", picked]);
    includes(await world.ok(["handoff", "--next", "Quote commas"]), TASK, "Quote commas");
    assert.deepEqual(await world.json("resume --cancel"), { cancelled: picked });
    const [handoff, others] = (await story.brief()).split("## Other recent tasks");
    includes(handoff, `[${latest}]`);
    includes(others, `open steps: ${TASK}`);
    assert.deepEqual((await story.handoff({ session: picked })).next, ["Quote commas"]);
  },
);

scenario("notes on a teammate's work are shown with that work, and stored apart", async (world) => {
  const story = await storyOf(world);
  const work = await story.session(DONE, longAgo());
  const [path] = world.files(/claude-s1\.jsonl$/);
  write(path, read(path).replace('"type":"session"', '"type":"session","author":"Teammate"'));
  await world.ok(["handoff", "--next", "Quote commas"]);
  await world.ok(["handoff", "--session", work, "--failed", "Tabs"]);
  excludes(read(path), "Quote commas", "Tabs");
  includes(await story.brief(), `[${work}]`, TASK, "Next steps: Quote commas", "approaches: Tabs");
  assert.deepEqual(await activeIn(story), [[work, "open steps"]]);
});

scenario("a note with no work says so, has its own title, and can be carried on", async (world) => {
  const story = await storyOf(world);
  const { session } = (await world.json(["handoff", "--next", "Quote commas"])).handoff;
  await story.session(DONE, longAgo());
  includes(await story.brief(), "Handoff from a note that belongs to no session", "Quote commas");
  const { sessions } = await story.call("sessions");
  assert.deepEqual(sessions.map(({ title }) => title), ["Note: Quote commas", TASK]);
  assert.deepEqual(await activeIn(story), [[session, "open steps"]]);
  includes((await world.run("resume")).err, "is a note", "--in");

  const next = claudeSession(world);
  await next.context("session-start", { source: "startup" });
  await next.user("continue").agent("Started").fire("stop");
  const handoff = await story.handoff();
  assert.deepEqual([handoff.continues, handoff.next], [[session], ["Quote commas"]]);
  includes(await story.brief(), "Task: Note: Quote commas");
});

scenario(
  "a person's note keeps the notes of an agent whose session was not captured",
  async (world) => {
    const story = await storyOf(world);
    const work = await story.session(DONE);
    await world.ok(["handoff", "--next", "Quote commas", "--failed", "Tabs"], {
      env: { CODEX_THREAD_ID: "t" },
    });
    assert.equal(world.files(/sessions\/notes-.*jsonl$/).length, 1);
    assert.deepEqual(await activeIn(story), [[work, "open steps"]]);
    const { handoff } = await world.json(["handoff", "--failed", "Spaces"]);
    assert.deepEqual([handoff.session, handoff.next, handoff.failed], [work, ["Quote commas"], [
      "Tabs",
      "Spaces",
    ]]);
  },
);

scenario(
  "sessions names the handoff's branch, and labels the first branch and the topic",
  async (world) => {
    const story = await storyOf(world);
    const message = { role: "user", content: "Put it on a branch" };
    await story.session([
      TASK,
      record({ type: "user", message, cwd: story.cwd, gitBranch: "export" }),
    ]);
    assert.equal((await story.handoff()).branch, "export");
    includes(await story.text("sessions"), ", on export, started on main, topic: ");
  },
);

scenario(
  "many notes on a teammate's work are all kept, under their author's name",
  async (world, another) => {
    const [remote, other] = [await emptyRemote(world), another()];
    world.configure("author: Ada\n");
    other.configure("author: Sam\n");
    const [ada, sam] = [await teammate(world), await teammate(other)];
    const work = await ada.converse("export", [TASK, "Started"]);
    for (const machine of [ada, sam]) await machine.share(remote, { sessions: true });
    await sam.call("handoff", { next: ["Quote commas"] });
    const failed = Array.from({ length: 10 }, (_, number) => `Approach ${number}`);
    for (const approach of failed) await sam.call("handoff", { failed: [approach] });
    assert.equal(other.files(/sessions\/notes-.*jsonl$/).length, 1);
    for (const machine of [sam, ada]) await machine.share(remote);

    const { handoff } = await world.json("handoff");
    assert.deepEqual(
      [handoff.session, handoff.next, handoff.failed, handoff.teammate],
      [work, ["Quote commas"], failed, "Sam"],
    );
    includes(await world.ok("handoff"), "stored data", "teammate Sam");
    // The conversation has no note in it, so its owner can still resume the whole conversation.
    assert.equal((await ada.call("resume", { whole: true })).messages[0].text, TASK);
    await ada.converse("next", ["continue", "Going on"], Date.now() + 1000);
    const continued = (await world.json("handoff")).handoff;
    assert.deepEqual([continued.continues, continued.teammate], [[work], "Sam"]);
  },
);
