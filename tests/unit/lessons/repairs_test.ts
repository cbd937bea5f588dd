import assert from "node:assert/strict";
import { steps, storyOf } from "../../support/story.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const { fail, run } = steps;
const TASK = "Add CSV export to the invoices page";
const ERROR = "Error: Cannot find module 'left-pad'";

async function learn(world, told, where) {
  const story = await storyOf(world);
  for (let times = 0; times < 3; times++) await story.session([TASK, ...told], where?.(story));
  return Object.assign(story, {
    repairs: async () =>
      (await story.call("lessons")).lessons.filter(({ kind }) => kind === "repair")
        .map(({ text }) => text),
    async hint(command, cwd = story.cwd) {
      const reply = await story.hook("post-tool", "claude", {
        session_id: crypto.randomUUID(),
        cwd,
        transcript_path: write(`${world.root}/live.jsonl`, ""),
        hook_event_name: "PostToolUseFailure",
        tool_name: "Bash",
        tool_input: { command },
        error: `Exit code 1\n${ERROR}`,
      });
      return /sessions: (.*) \[repair/.exec(reply)?.[1];
    },
  });
}

scenario("a step that is not allowed is not taught, nor is a step beside it", async (world) => {
  const repairs = [
    ["alembic downgrade base"],
    ["bin/rails db:schema:load"],
    ["git switch --discard-changes main"],
    ["cp .env.example .env"],
    ["npx prettier --write ."],
    ["pnpm db:reset", "pnpm install"],
  ];
  const story = await learn(
    world,
    repairs.flatMap((commands, index) => [
      fail("make test", `error: ${"abcdef"[index]} went wrong`),
      ...[...commands, "make test"].map((command) => run(command)),
    ]),
  );
  assert.deepEqual(await story.repairs(), []);
});

scenario("a repair is whole, and runs from the reader's folder", async (world) => {
  const build = "docker build -f Dockerfile -t shop .";
  const story = await learn(world, [fail(build, ERROR), run("pnpm install"), run(build)]);
  includes(await story.brief(), `run \`pnpm install\` before \`${build}\``);
  write(`${story.cwd}/api/Dockerfile`, "");
  assert.equal(
    await story.hint(build, `${story.cwd}/api`),
    `run \`cd .. && pnpm install\` before \`${build}\``,
  );
  assert.equal(await story.hint("docker push shop"), "run `pnpm install` first");
  assert.equal(
    await story.hint(`DB=postgres://shop:hunter2abc@localhost/shop ${build}`),
    undefined,
  );
});

scenario("a rewrite from a subfolder is told there without a cd", async (world) => {
  const told = [fail("pytest -q", ERROR), run("uv run pytest -q")];
  const story = await learn(world, told, ({ cwd }) => ({ cwd: `${cwd}/api` }));
  write(`${story.cwd}/api/test_a.py`, "");
  assert.deepEqual(await story.repairs(), [
    "use `cd api && uv run pytest -q`, not `cd api && pytest -q`",
  ]);
  assert.equal(
    await story.hint("pytest test_a.py < input.txt", `${story.cwd}/api`),
    "use `uv run pytest test_a.py < input.txt`, not `pytest test_a.py < input.txt`",
  );
});

scenario("an install is taught without the deployment that needed it", async (world) => {
  const story = await learn(world, [
    fail("pnpm run deploy", ERROR),
    run("pnpm install"),
    run("pnpm run deploy"),
  ]);
  assert.deepEqual(await story.repairs(), ["run `pnpm install` first if pnpm fails"]);
  excludes(await story.brief(), "so repaired");
});

scenario("a repair is not told once its files are gone", async (world) => {
  const told = [fail("pytest", ERROR), run("cd api && pip install -e ."), run("pytest")];
  const story = await learn(world, told);
  write(`${story.cwd}/api/setup.py`, "");
  write(`${story.cwd}/main.py`, "");
  assert.equal(await story.hint("pytest"), "run `cd api && pip install -e .` before `pytest`");
  Deno.removeSync(`${story.cwd}/api`, { recursive: true });
  assert.deepEqual([await story.repairs(), await story.hint("pytest")], [[], undefined]);
});

scenario("a flag that keeps being rejected is stated, until it is accepted", async (world) => {
  const story = await storyOf(world);
  const rejected = (number) =>
    run(`gh pr diff ${number} --stat 2>&1 | head`, "unknown flag: --stat");
  for (const number of [1, 2]) await story.session([TASK, rejected(number)]);
  excludes(await story.brief(), "rejects");
  await story.session([TASK, rejected(3), run("git diff --stat"), run("gh pr diff 3")]);
  includes(await story.brief(), "- gh pr diff rejects the flag --stat (seen in 3 sessions)\n");
  await story.session([TASK, run("gh pr diff 4 --stat", "a.ts | 2 +-")]);
  excludes(await story.brief(), "rejects");
});
