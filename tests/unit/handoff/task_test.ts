import assert from "node:assert/strict";
import { DAY } from "../../../src/system/time.ts";
import { steps, storyOf } from "../../support/story.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const { answer, call, commit, edit, fail, record, run, todos } = steps;
const TASK = "Add CSV export to the invoices page";
const RULE = "Never load all rows into memory";
const CORRECTION = "No, use semicolons as the separator";
const STORY = [TASK, edit("export.ts"), RULE, CORRECTION, "yes", "go on", "continue"];

scenario("the task and what was asked outlast filler, and any number of hops", async (world) => {
  const story = await storyOf(world);
  const first = await story.session(STORY);
  const hops = ["Claude hit its limit, carry on", "continue", "mach weiter", "继续", "continúa"];
  for (const [hop, words] of hops.entries()) {
    await story.session([words, edit(`part${hop}.ts`), answer("A little more")]);
    const { task, asked, continues } = await story.handoff();
    assert.deepEqual([task, asked], [TASK, [RULE, CORRECTION]], words);
    assert.deepEqual([continues.length, continues.at(-1)], [hop + 1, first]);
  }
  includes(await story.brief(), `- Task: ${TASK}`, `User: ${RULE}`, "User: continúa");
  await story.session(["Fix the login redirect loop", answer("Looking")]);
  const { task, asked, continues } = await story.handoff();
  assert.deepEqual([task, asked, continues], ["Fix the login redirect loop", [], []]);
});

scenario("a long session gives its current task, and the opening one in a line", async (world) => {
  const story = await storyOf(world);
  await story.session([
    ...[TASK, edit("export.ts"), commit("Export invoices"), answer("Done")],
    ...[
      "Is the export documented in docs/export.md?",
      edit("docs/export.md"),
      commit("Document it"),
    ],
    ...["Now add rate limiting to the login endpoint", edit("login.ts"), "commit this"],
  ]);
  const { task, openingTask, commits } = await story.handoff();
  assert.deepEqual([task, openingTask, commits], [
    "Now add rate limiting to the login endpoint",
    TASK,
    ["Document it", "Export invoices"],
  ]);
});

scenario(
  "arguments, queued words, refusals and answers are the person's; wrappers are not",
  async (world) => {
    const story = await storyOf(world);
    const refusal = "The user doesn't want to proceed with this tool use. " +
      "To tell you how to proceed, the user said:\nKeep the old column names";
    await story.session([
      `<command-message>feature</command-message>\n<command-name>/feature</command-name>\n<command-args>${TASK}</command-args>`,
      "Tool loaded.",
      "Operation stopped by hook: another session is active",
      "<agent-notification><agent-id>a1</agent-id>Explored the billing module</agent-notification>",
      record({ type: "queue-operation", operation: "enqueue", content: RULE }),
      call("Edit", { file_path: "columns.ts" }, refusal, true),
      call("AskUserQuestion", {}, 'User has answered your questions: "Which encoding?"="Latin-1".'),
      `<system_instruction>You are working inside an editor</system_instruction>\n${CORRECTION}`,
      record({ type: "ai-title", aiTitle: "Invoice export" }),
    ]);
    const { task, asked, title, files } = await story.handoff();
    assert.deepEqual([task, title, files], [`/feature ${TASK}`, "Invoice export", []]);
    assert.deepEqual(asked, [
      RULE,
      "Keep the old column names",
      "Which encoding? → Latin-1",
      CORRECTION,
    ]);
    excludes(world.stored(), "Tool loaded", "inside an editor", "by hook", "billing module");
    includes(await story.text("sessions"), "Invoice export");
  },
);

scenario("what a bare skill is asked to work on is the task", async (world) => {
  const story = await storyOf(world);
  const skill =
    "<command-message>review</command-message>\n<command-name>/review-module</command-name>";
  await story.session([
    skill,
    answer("Which?"),
    "The parser in src/csv.ts drops quotes",
    edit("a.ts"),
  ]);
  const { task, openingTask } = await story.handoff();
  assert.deepEqual([task, openingTask], [
    "/review-module The parser in src/csv.ts drops quotes",
    undefined,
  ]);
});

scenario("open todo items are the next steps, until the agent writes a note", async (world) => {
  const story = await storyOf(world);
  await story.session([
    TASK,
    call("ExitPlanMode", { plan: "# Plan: Stream invoices as CSV\n\nSteps" }),
    todos(["Write it", "completed"], ["Test it", "in_progress"], ["Document it", "pending"]),
    edit(`${world.home}/.claude/plans/plan.md`),
  ]);
  const brief = await story.brief();
  includes(brief, `Task: Stream invoices as CSV — ${TASK}`, "Test it (in progress); Document it");
  excludes(brief, "Write it", "Files touched");
  await story.handoff({ next: ["Ask about encodings"] });
  includes(await story.brief(), "Next steps: Ask about encodings\n");
});

scenario("a failure is shown with its error line only while it is open", async (world) => {
  const story = await storyOf(world);
  const broken = fail("pnpm test cart", "> vitest\nTypeError: total is not a function\n 1 failed");
  const cases = [
    [[broken], "TypeError: total is not a function"],
    [[broken, run("pnpm lint")], "TypeError: total is not a function"],
    [[broken, run("cd web && pnpm run test | tail -3")]],
    [[run("cargo build 2>&1 | tail", "error[E0425]: no value `x`")], "error[E0425]: no value `x`"],
    [[run("go test ./... | tail", "main.go:3: Error: logged\nok  shop 0.1s")]],
    [[fail("grep -r walrus src", "")]],
    [[call("Bash", { command: "make" }, "The user doesn't want to proceed", true)]],
    [[call("Bash", { command: "make" }, "Exit code 130", true)]],
    [[fail("git merge dev", "CONFLICT (content): in a.ts"), edit("a.ts"), commit("Merge dev")]],
    [[
      fail("./shop --mode bogus", "error: no such mode"),
      commit("Refuse modes"),
      run("make test"),
    ]],
    [[fail("pnpm test", "error: 1 is not 2"), run("pnpm verify")]],
    [
      [fail("pnpm test", "error: 1 is not 2"), run("pnpm lint"), commit("Half")],
      "error: 1 is not 2",
    ],
    [[run("./shop --bad | cat; echo $?", "error: bad flag"), run("make")]],
  ];
  for (const [told, error] of cases) {
    const session = await story.session([TASK, ...told]);
    const handoff = await story.handoff({ session });
    assert.deepEqual(
      [handoff.error, !!handoff.failedCommand],
      [error, !!error],
      told[0].input.command,
    );
  }
});

scenario("an error line is short and redacted, and two settings keep it out", async (world) => {
  const story = await storyOf(world);
  const secret = `ghp_${"a1B2".repeat(9)}`;
  await story.session([TASK, fail("make", `error: bad token ${secret} ${"é".repeat(400)}`)]);
  const { error } = await story.handoff();
  includes(error, "error: bad token");
  assert.ok(new TextEncoder().encode(error).length <= 300);
  excludes(world.stored(), secret);
  includes(await story.text("search", { query: "bad token", role: "error" }), "claude-s1:");
  excludes(await story.text("search", { query: "bad token", role: "user" }), "claude-s1:");
  for (const setting of ["captureErrors: false", "capture: metadata"]) {
    write(`${world.home}/.carryover/config.yaml`, `${setting}\n`);
    await story.session([TASK, fail("make", "error: walrus is missing")]);
    excludes(world.stored(), "walrus");
  }
});

scenario("committed work is stated as such, and never called finished", async (world) => {
  const story = await storyOf(world);
  const done = [TASK, edit("export.ts"), commit("Export invoices")];
  await story.session([...done, answer("Done")]);
  const told = await story.brief() + await story.text("handoff") +
    await story.text("get", { id: "claude-s1" });
  includes(told, "Commits: Export invoices");
  excludes(told, "finished", "redo");
  assert.equal((await story.handoff()).looksFinished, true);
  await story.session([...done, fail("make test", "error: 1 is not 2"), answer("Hm")]);
  assert.equal((await story.handoff()).looksFinished, false);
});

scenario(
  "other branches' tasks are listed, and scripts and the future displace nobody",
  async (world) => {
    const story = await storyOf(world);
    await story.session(STORY);
    const other = await story.session(["Speed up the search index", edit("i.ts")], {
      gitBranch: "perf",
    });
    await story.session(["Summarise the open pull requests", answer("Two")], {
      entrypoint: "sdk-cli",
    });
    await story.session(["Rewrite the billing module", edit("b.ts")], {
      from: Date.now() + 30 * DAY,
    });
    const [handoff, others] = (await story.brief()).split("## Other recent tasks");
    includes(handoff, `Task: ${TASK}`);
    includes(others, "- claude, on perf, ", `: Speed up the search index [${other}]`);
    excludes(others, "pull requests", "billing");
    includes(await story.text("sessions", { active: true }), TASK, "Speed up the search index");
    assert.equal((await story.handoff({ session: other })).task, "Speed up the search index");

    // In a rebase, HEAD names no branch.
    write(`${story.cwd}/.git/HEAD`, `${"a".repeat(40)}\n`);
    write(`${story.cwd}/.git/rebase-merge/head-name`, "refs/heads/perf\n");
    assert.equal((await story.handoff()).task, "Speed up the search index");
  },
);

scenario("a failure says when another command of its kind has passed", async (world) => {
  const story = await storyOf(world);
  const failed = [TASK, fail("go test ./cart", "--- FAIL: TestTotal"), run("make lint")];
  await story.session(failed);
  excludes(await story.brief(), "Since then");
  await story.session([...failed, run("make test")]);
  includes(await story.brief(), "--- FAIL: TestTotal\n- Since then");
});

scenario("of a summary in sections, the handoff gives where the work stands", async (world) => {
  const story = await storyOf(world);
  const content = "This session is being continued from a previous conversation.\n\nSummary:\n" +
    `1. Primary Request:\n${"Export. ".repeat(300)}\n8. Current Work:\nQuoting the cells`;
  const message = { role: "user", content };
  await story.session([TASK, record({ type: "user", isCompactSummary: true, message })]);
  assert.equal((await story.handoff()).summary, "Current Work:\nQuoting the cells");
});

scenario(
  "a skill that is given only a folder takes the next request as its task",
  async (world) => {
    const story = await storyOf(world);
    const skill = "<command-name>/edit-module</command-name>\n<command-args>@src/</command-args>";
    await story.session([skill, answer("What shall I change?"), TASK, edit("export.ts")]);
    assert.equal((await story.handoff()).task, `/edit-module @src/ ${TASK}`);
  },
);

scenario("the task is the later request, and never a saved prompt or a paste", async (world) => {
  const story = await storyOf(world);
  const taskAfter = async (...told) =>
    (await story.handoff({ session: await story.session(told) })).task;
  const later = "The totals on the summary page ignore the discount";
  assert.equal(await taskAfter(TASK, edit("export.ts"), answer("Done"), later), later);
  assert.equal(await taskAfter(TASK, edit("export.ts"), "run the tests", "Is it fast?"), TASK);

  const log = Array.from({ length: 3000 }, (_, n) => `2026-01-02 10:00:00 WARN pool.go:${n} closed`)
    .join("\n");
  const request = "Find out why the pool closes its connections";
  assert.equal(await taskAfter(`${log}\n\n${request}`), request);
  assert.equal(
    await taskAfter(`\`\`\`js\n${"let total = cart sum\n".repeat(50)}\`\`\`\n${request}`),
    request,
  );
  assert.equal(
    await taskAfter(`data:image/png;base64,${"QUJD".repeat(90_000)} ${request}`),
    request,
  );
  excludes(world.stored(), "QUJDQUJD");
  assert.equal(await taskAfter(TASK, answer("Done"), log), TASK);
  assert.equal(await taskAfter(log), "(something pasted, with no request)");

  const saved = "Review the staged changes for naming, error handling and missing tests. " +
    "List each finding with its file and line, and rank the findings by severity.";
  for (const _ of [1, 2]) await taskAfter(saved, answer("No findings"));
  assert.equal(
    await taskAfter(TASK, edit("export.ts"), answer("Done"), saved, answer("Fine")),
    TASK,
  );
});
