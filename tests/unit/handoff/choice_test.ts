/** Whose work a handoff is. */
import assert from "node:assert/strict";
import { cacheFolder } from "../../../src/home/state.ts";
import { removeTree } from "../../../src/system/files.ts";
import { DAY, HOUR } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { steps, storyOf } from "../../support/story.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const { answer, call, commit, edit, record, run, todos } = steps;
const TASK = "Add CSV export to the invoices page";
const RULE = "Never load all rows into memory";
const QUESTION = "How does the session cookie get its expiry date?";
const OTHER = [
  "Fix the login redirect loop",
  edit("login.ts"),
  commit("Fix login"),
  answer("Done"),
];

const activeIn = async (story) =>
  (await story.call("sessions", { active: true })).sessions.map(({ id }) => id);

scenario(
  "unfinished work comes before a side question, and is listed for a week",
  async (world) => {
    const story = await storyOf(world);
    const work = await story.session([TASK, RULE, todos(["Test it", "pending"]), answer("Half")]);
    await story.session([QUESTION, run("grep -r expiry src"), answer("From the config")]);
    const [handoff, others] = (await story.brief()).split("## Other recent tasks");
    includes(handoff, `- Task: ${TASK}`);
    includes(others, QUESTION);
    assert.deepEqual(await activeIn(story), [work]);

    await story.session(["Explain the retry policy of the mailer", answer("Three tries")]);
    assert.equal((await story.handoff()).session, work);

    const next = await story.session(["continue", edit("export.ts")]);
    assert.deepEqual((await story.handoff()).continues, [work]);
    for (let n = 0; n < 35; n++) await story.session(OTHER);
    story.clock.now = Date.now() + 6 * DAY;
    includes(await story.brief(), "- Task: Fix the login", `open steps: ${TASK} [${next}]`);
    assert.deepEqual(await activeIn(story), [next]);
    story.clock.now = Date.now() + 7 * DAY;
    includes(await story.text("sessions", { active: true }), "No work of the last week");
  },
);

scenario("work in this folder of a monorepo comes before another folder's", async (world) => {
  const story = await storyOf(world);
  const at = (folder) => inProcess(world, { cwd: `${story.cwd}/${folder}` });
  const [api, web, docs] = ["server/api", "client/web", "packages/docs"].map(at);
  for (const _ of [1, 2]) {
    await story.session([TASK, run("pnpm test"), edit("export.ts")], { cwd: api.cwd });
  }
  await story.session(["Describe the export format", edit("packages/docs/csv.md")]);
  await story.session(["Restyle the login form", edit("login.css")], { cwd: web.cwd });
  includes(await api.text("brief"), `- Task: ${TASK}`, "in server/api", "test: `pnpm test`");
  includes(await at("server/api/src").text("brief"), `- Task: ${TASK}`, "`cd .. && pnpm test`");
  includes(
    await docs.text("brief"),
    "- Task: Describe the export",
    "`cd ../../server/api && pnpm test`",
  );
  for (const reader of [web, story]) includes(await reader.text("brief"), "- Task: Restyle");
  await story.session(["continue", edit("more.ts")], { cwd: api.cwd });
  includes(await api.text("brief"), `- Task: ${TASK}`, "carrying on 1");
});

scenario("a session that started above a repository is handed on in both places", async (world) => {
  const story = await storyOf(world);
  const [above, blog] = [`${world.root}/work`, await world.repo("blog")];
  const session = await story.session([TASK, edit("shop/src/export.ts")], { cwd: above });
  includes(await story.brief(), `- Task: ${TASK}`, "Files touched: src/export.ts");
  includes(await story.text("get", { id: session }), TASK);
  assert.deepEqual(await activeIn(story), [session]);
  includes(await inProcess(world, { cwd: above }).text("brief"), `- Task: ${TASK}`);
  excludes(await inProcess(world, { cwd: blog }).text("brief"), TASK);
  await assert.rejects(inProcess(world, { cwd: blog }).call("get", { id: session }), {
    code: "NOT_FOUND",
  });
});

scenario("a scheduled run never displaces a person's work, however old that is", async (world) => {
  const story = await storyOf(world);
  await story.session(OTHER, { from: Date.now() - 60 * DAY, gitBranch: "login" });
  await story.session([
    '<scheduled-task name="deps">\nUpdate the packages\n</scheduled-task>',
    edit("lock"),
  ]);
  includes(await story.brief(), "- Task: Fix the login");
  assert.deepEqual(await activeIn(story), []);
});

function rollout(world, id, cwd, at, records) {
  const timestamp = new Date(at).toISOString();
  const all = [["session_meta", { id, cwd, source: "cli", git: { branch: "main" } }], ...records];
  return write(
    `${world.home}/.codex/sessions/2026/01/02/rollout-${id}.jsonl`,
    all.map(([type, payload]) => `${JSON.stringify({ timestamp, type, payload })}\n`).join(""),
  );
}

const event = (type, more) => ["event_msg", { type, ...more }];
const THREAD = "01a05c32-5e80-7000-8000-000000000001";

scenario(
  "a copy that Codex imported is no session, and work on top of it carries on the original",
  async (world) => {
    const story = await storyOf(world);
    const original = await story.session([TASK, RULE, answer("Done")]);
    const latest = await story.session(OTHER);
    const turn_id = "external-import-turn-1";
    const copy = [
      event("task_started", { turn_id }),
      event("user_message", { message: TASK }),
      event("agent_message", { message: "<EXTERNAL SESSION IMPORTED>" }),
      event("task_complete", { turn_id }),
    ];
    const records = [{
      source_path: `${world.root}/transcripts/s1.jsonl`,
      imported_thread_id: THREAD,
    }];
    write(`${world.home}/.codex/external_agent_session_imports.json`, JSON.stringify({ records }));
    await story.import(rollout(world, THREAD, story.cwd, Date.now(), copy));
    assert.deepEqual([(await story.handoff()).session, world.files(/codex-/)], [latest, []]);
    const own = [
      event("task_started", { turn_id: "a" }),
      event("user_message", { message: "go on" }),
    ];
    await story.import(rollout(world, THREAD, story.cwd, Date.now(), [...copy, ...own]));
    const { task, asked, continues } = await story.handoff();
    assert.deepEqual([task, asked, continues], [TASK, [RULE], [original]]);
  },
);

scenario("a branch that a hook sees change is the session's branch", async (world) => {
  const story = await storyOf(world);
  const payload = { session_id: "a", prompt: TASK };
  await story.hook("prompt", "trae", payload);
  await world.git(story.cwd, "switch", "-qc", "export");
  await story.hook("stop", "trae", payload);
  await world.git(story.cwd, "switch", "-q", "main");
  await story.hook("session-end", "trae", payload);
  assert.equal((await story.handoff()).branch, "export");
});

scenario(
  "an agent that reads an older handoff and works on it carries that work on",
  async (world) => {
    const story = await storyOf(world);
    const older = await story.session([TASK, RULE, edit("export.ts")]);
    await story.session(OTHER);
    const tool = call("mcp__carryover__handoff", { session: older });
    const shell = run("carryover handoff --session s1");
    const cases = [
      [true, "Resume the older session about invoices", tool, answer("Reading")],
      [true, "Back to what we did about the invoices", shell, edit("export.ts")],
      [false, "What did the invoices session decide?", tool, answer("Streaming")],
      [false, "Add PDF export to the orders page", edit("pdf.ts"), tool, edit("pdf.ts")],
    ];
    for (const [carriesOn, ...told] of cases) {
      const { task, asked, continues } = await story.handoff({
        session: await story.session(told),
      });
      assert.deepEqual(
        [task, asked[0], continues],
        carriesOn ? [TASK, RULE, [older]] : [told[0], undefined, []],
      );
    }

    // This host keeps no transcript, so only the tool call itself tells.
    const payload = { session_id: "a", prompt: "Please pick up the invoices work" };
    await story.hook("prompt", "trae", payload);
    await story.call("handoff", { session: "s1" }, {
      origin: "agent",
      agent: "trae",
      confined: true,
    });
    await story.hook("stop", "trae", { ...payload, last_assistant_message: "The header is in" });
    const { session, task, asked } = await story.handoff();
    assert.deepEqual([session, task, asked], ["trae-a", TASK, [RULE]]);
  },
);

scenario(
  "the choice and the list are the same after a purge, and without any cache",
  async (world) => {
    const story = await storyOf(world);
    // After so much text, a change of branch is far from the end of the session's file.
    const rest = [1, 2, 3, 4, 5, 6].map((n) =>
      record({
        type: "assistant",
        message: { role: "assistant", content: `Part ${n}. `.repeat(1500) },
      })
    );
    for (let n = 0; n < 7; n++) await world.git(story.cwd, "branch", `topic${n}`);
    const sessions = [];
    for (let n = 0; n < 45; n++) {
      const message = { role: "user", content: "go on" };
      const moved = record({ type: "user", message, cwd: story.cwd, gitBranch: `topic${n % 7}` });
      const from = Date.now() - (45 - n) * 9 * HOUR;
      const later = n % 5 === 0 ? [] : n > 35 ? [moved, ...rest] : [moved];
      sessions.push(
        await story.session([`Add report number${n} to the page`, edit(`r${n}.ts`), ...later], {
          from,
        }),
      );
    }
    const view = async () => [(await story.handoff()).session, await activeIn(story)];
    const before = await view();
    assert.deepEqual([before[0], before[1].length], [sessions[40], 18]);
    await story.call("forget", { id: sessions[2], purge: true });
    assert.deepEqual(await view(), before);
    removeTree(cacheFolder(story.env));
    assert.deepEqual(await view(), before);
  },
);

scenario(
  "sessions, handoff and resume take a short id, and refuse one that is ambiguous",
  async (world) => {
    const story = await storyOf(world);
    const id = await story.converse("0c7d01fd-2e26", [TASK, "Done"]);
    await story.converse("0c99", ["Fix the login redirect loop", "Done"]);
    assert.equal((await story.handoff({ session: "0c7d" })).session, id);
    assert.equal((await story.call("sessions", { id: "claude-0c7" })).id, id);
    const lettered = await story.converse("fade-1234", ["Tidy the footer", "Done"]);
    assert.equal((await story.call("resume", { wanted: "fade" })).session, lettered);
    await assert.rejects(story.handoff({ session: "0c" }), { code: "USAGE" });
    await assert.rejects(story.handoff({ session: "ffff" }), { code: "NOT_FOUND" });
  },
);

scenario("a session that had left nothing open is listed once it grows", async (world) => {
  const story = await storyOf(world);
  const payload = { session_id: "a", prompt: TASK };
  await story.hook("prompt", "trae", payload);
  await story.hook("stop", "trae", { session_id: "a", last_assistant_message: "Done" });
  for (let n = 0; n < 15; n++) await story.session(OTHER, { from: Date.now() + 1000 });
  for (const _ of [1, 2]) assert.deepEqual(await activeIn(story), []);
  await story.call("handoff", { session: "trae-a", next: ["Test it"] });
  for (let n = 0; n < 3; n++) await story.session(OTHER, { from: Date.now() + 1000 });
  assert.deepEqual(await activeIn(story), ["trae-a"]);
});
