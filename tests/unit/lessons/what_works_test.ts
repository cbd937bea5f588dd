/** Which commands "What works here" offers. */
import assert from "node:assert/strict";
import { steps, storyOf } from "../../support/story.ts";
import { scenario, write } from "../../support/world.ts";

const { call, fail, run } = steps;
const heredoc = (path) => `cat <<'EOF' > ${path}\nprint(1)\nEOF`;

/** A project with these committed files. With none, the checkout says nothing about commands. */
async function projectWith(world, files = {}) {
  const story = await storyOf(world);
  for (const [path, text] of Object.entries(files)) write(`${story.cwd}/${path}`, text);
  await world.git(story.cwd, "add", ".");
  await world.git(story.cwd, "commit", "-q", "--allow-empty", "-m", "Add the code");
  return Object.assign(story, {
    ran: (...told) =>
      story.session([
        "Fix the rounding of totals",
        ...told.map((step) => typeof step === "string" ? run(step) : step),
      ]),
    works: async () =>
      /## What works here\n((?:- .*\n)*)/.exec(await story.brief())?.[1].trim().split("\n")
        .sort() ?? [],
  });
}

scenario("one pass is enough only for what the project declares", async (world) => {
  const project = await projectWith(world, {
    "pyproject.toml": "[tool.ruff]\n",
    "Makefile": "build: deps\n",
    "scripts/test.sh": "",
    "api/Cargo.toml": "",
  });
  const undeclared = ["mypy .", "make check"];
  await project.ran("ruff check .", "make build", "./scripts/test.sh", ...undeclared);
  await project.ran("cd api && cargo fmt");
  const declared = [
    "- build: `make build`",
    "- format: `cd api && cargo fmt`",
    "- lint: `ruff check .`",
    "- test: `./scripts/test.sh`",
  ];
  assert.deepEqual(await project.works(), declared);
  await project.ran("mypy .");
  assert.deepEqual(await project.works(), [...declared, "- type-check: `mypy .`"]);
});

scenario("git shows which scripts and files are the project's", async (world) => {
  const project = await projectWith(world, { "tests/test_cart.py": "", "tests/test_tax.py": "" });
  write(`${project.cwd}/run_tests.py`, "");
  await project.ran("python run_tests.py", "pytest tests/test_cart.py");
  await project.ran("python run_tests.py", "pytest tests/test_tax.py");
  assert.deepEqual(await project.works(), ["- test: `pytest tests/test_tax.py` (for example)"]);
  Deno.removeSync(`${project.cwd}/tests/test_tax.py`);
  assert.deepEqual(await project.works(), ["- test: `pytest tests/test_cart.py` (for example)"]);
  Deno.removeSync(`${project.cwd}/tests/test_cart.py`);
  await world.git(project.cwd, "add", "run_tests.py");
  assert.deepEqual(await project.works(), ["- test: `python run_tests.py`, `pytest`"]);
});

scenario("without code at hand, the sessions show which files are scratch", async (world) => {
  const project = await projectWith(world);
  for (const app of ["forms", "admin_views"]) {
    await project.ran(
      `${heredoc("test.py")}\npython test.py`,
      call("Write", { file_path: `${project.cwd}/check.sh` }),
      "bash check.sh",
      "python check_types.py && python -m py_compile shop/cart.py",
      "mkdir site && cd site && sphinx-build . _build",
      "python verify.py",
      "rm verify*.py",
      "mkdir tests/bug",
      "./tests/runtests.py bug",
      app === "forms"
        ? `cd tests && python runtests.py ${app} --settings=test_sqlite 2>&1 | tail -5`
        : `python tests/runtests.py ${app}`,
    );
  }
  const expected = ["- test: `python tests/runtests.py admin_views` (for example)"];
  assert.deepEqual(await project.works(), expected);
  Deno.removeSync(`${world.store}/state/cache`, { recursive: true });
  assert.deepEqual(await project.works(), expected);
});

scenario("a script that one session wrote counts once others run it", async (world) => {
  const project = await projectWith(world);
  await project.ran(heredoc("tests/run.py"), "python tests/run.py");
  assert.deepEqual(await project.works(), []);
  await project.ran("python tests/run.py");
  assert.deepEqual(await project.works(), ["- test: `python tests/run.py`"]);
  await project.ran("git rm tests/run.py");
  assert.deepEqual(await project.works(), []);
});

scenario(
  "a whole run is preferred, and failing tests do not retire their runner",
  async (world) => {
    const project = await projectWith(world);
    await project.ran(
      "bin/test",
      ...["a", "b", "c", "d"].map((name) => `bin/test shop/${name}.py`),
    );
    await project.ran("bin/test shop/e.py", "pytest --collect-only");
    for (const name of ["f", "g", "h"]) {
      const failure = fail(`bin/test shop/${name}.py`, `KeyError: '${name}'`);
      await project.ran(failure, "pytest --collect-only");
    }
    assert.deepEqual(await project.works(), ["- test: `bin/test`"]);
  },
);

scenario("a command with a secret or another machine's path is not offered", async (world) => {
  const project = await projectWith(world);
  for (const _ of [1, 2]) {
    await project.ran(
      "DATABASE_URL=postgres://app:s3cr3t-pa55@db/shop pytest",
      "/opt/absent-tools/bin/ruff check .",
      "docker build -f docker/Dockerfile -t shop .",
    );
  }
  assert.deepEqual(await project.works(), [
    "- build: `docker build -f docker/Dockerfile -t shop .`",
  ]);
});
