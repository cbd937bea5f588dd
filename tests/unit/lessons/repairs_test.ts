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
    ["cp .env.example .env && npm ci"],
    ["PGPASSWORD=hunter2abc psql shop < schema.sql", "npm ci"],
    ["psql shop < /tmp/fix.sql", "npm ci"],
    ["cat schema.sql | psql shop", "npm ci"],
    ["echo X=1 > .env", "npm ci"],
    ["npm ci; sed -i s/a/b/ conf.py"],
    ["npm config set strict-ssl false", "npm ci"],
    [`python -c "import shutil; shutil.rmtree('data')"`, "npm ci"],
  ];
  const story = await learn(
    world,
    repairs.flatMap((commands, index) => [
      fail("make test", `error: ${"abcdefghijklmn"[index]} went wrong`),
      ...[...commands, "make test"].map((command) => run(command)),
    ]),
  );
  assert.deepEqual(await story.repairs(), []);
});

scenario("a change in a line that failed takes the credit from later steps", async (world) => {
  const story = await learn(world, [
    fail("make test", ERROR),
    fail("cp .env.example .env && make lint", "error: something else"),
    run("npm ci"),
    run("make test"),
  ]);
  assert.deepEqual(await story.repairs(), []);
});

scenario(
  "looking around, and steps that the failed line had too, change nothing",
  async (world) => {
    const story = await learn(world, [
      fail("rm -rf dist && npm test", ERROR),
      run(`ls node_modules > /tmp/list; node -e "require('left-pad')" || git status`),
      run("npm ci 2>&1 | tee /tmp/install.txt | tail -5"),
      run("rm -rf dist && npm test && rm notes.txt"),
    ]);
    assert.deepEqual(await story.repairs(), ["run `npm ci` before `npm test`"]);
  },
);

scenario("an install is told while the files that it installs are missing", async (world) => {
  const check = "vendor/bin/phpunit";
  const story = await learn(world, [fail(check, ERROR), run("composer install"), run(check)]);
  write(`${story.cwd}/composer.json`, "{}");
  const advice = "run `composer install` before `vendor/bin/phpunit`";
  assert.deepEqual([await story.repairs(), await story.hint(check)], [[advice], advice]);
});

scenario("an install needs its list of requirements, and no file for a package", async (world) => {
  const installs = ["npm install chart.js", "composer require psr/log", "pip install -r dev.txt"];
  const story = await learn(
    world,
    installs.flatMap((
      install,
    ) => [fail("make test", `error: ${install}`), run(install), run("make test")]),
  );
  write(`${story.cwd}/main.py`, "");
  const advice = installs.map((install) => `run \`${install}\` before \`make test\``);
  assert.deepEqual(await story.repairs(), advice.slice(0, 2));
  write(`${story.cwd}/dev.txt`, "");
  assert.deepEqual(await story.repairs(), advice);
});

scenario("a runner is taught without the test files that it was given", async (world) => {
  const story = await learn(world, [
    fail("pytest tests/test_a.py", ERROR),
    run("uv run pytest tests/test_b.py"),
    fail("npx vitest run a.test.ts", "Error: no config"),
    run("pnpm exec vitest run b.test.ts"),
  ]);
  write(`${story.cwd}/b.test.ts`, "");
  write(`${story.cwd}/main.py`, "");
  const pytest = "use `uv run pytest`, not `pytest`";
  assert.deepEqual(await story.repairs(), [
    pytest,
    "use `pnpm exec vitest run b.test.ts`, not `npx vitest run b.test.ts`",
  ]);
  Deno.removeSync(`${story.cwd}/b.test.ts`);
  assert.deepEqual(await story.repairs(), [
    pytest,
    "use `pnpm exec vitest run`, not `npx vitest run`",
  ]);
});

scenario("an install and another runner are taught together", async (world) => {
  const story = await learn(world, [
    fail("npm test", ERROR),
    run("pnpm install"),
    run("pnpm test"),
  ]);
  const advice = "run `pnpm install`, then use `pnpm test`, not `npm test`";
  includes(await story.brief(), advice);
  assert.equal(await story.hint("npm test"), advice);
});

scenario("a rejected flag is stated with the subcommands after a global flag", async (world) => {
  const story = await learn(world, [
    run("gh -R a/b pr diff 3 --stat 2>&1 | head", "unknown flag: --stat"),
    run("shopctl --zone eu list --wide 2>&1 | head", "unknown flag: --wide"),
  ]);
  includes(await story.brief(), "- gh pr diff rejects the flag --stat (seen in 3 sessions)");
  excludes(await story.brief(), "rejects the flag --wide");
});

scenario("a repair is whole, and runs from the reader's folder", async (world) => {
  const build = "docker build -f Dockerfile -t shop .";
  const story = await learn(world, [fail(build, ERROR), run("pnpm install"), run(build)]);
  includes(await story.brief(), `run \`pnpm install\` before \`${build}\``);
  write(`${story.cwd}/api/Dockerfile`, "");
  assert.equal(
    await story.hint(build, `${story.cwd}/api`),
    `run \`(cd .. && pnpm install)\` before \`${build}\``,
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
  assert.equal(await story.hint("pytest"), "run `(cd api && pip install -e .)` before `pytest`");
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
