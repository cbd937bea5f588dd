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

scenario("a checkout with only manifests vetoes only what git once had", async (world) => {
  const project = await projectWith(world, {
    "setup.py": "",
    "web/package.json": "",
    "bin/lint": "",
  });
  for (const _ of [1, 2]) {
    await project.ran(
      "./scripts/test.sh",
      "mypy src/",
      "bin/lint",
      heredoc("build.py"),
      "python build.py",
    );
  }
  const kept = ["- test: `./scripts/test.sh`", "- type-check: `mypy src/`"];
  assert.deepEqual(await project.works(), ["- lint: `bin/lint`", ...kept]);
  Deno.removeSync(`${project.cwd}/bin/lint`);
  assert.deepEqual(await project.works(), kept);
  await world.git(project.cwd, "commit", "-qam", "Remove the linter");
  assert.deepEqual(await project.works(), kept);
  write(`${project.cwd}/shop/cart.py`, "");
  assert.deepEqual(await project.works(), []);
});

scenario("a fresh clone keeps installed tools, and a runner outlives its folder", async (world) => {
  const project = await projectWith(world, { "src/cart.php": "" });
  for (const _ of [1, 2]) await project.ran("vendor/bin/phpstan", "pytest test/ -q");
  const test = "- test: `pytest -q`";
  assert.deepEqual(await project.works(), [test, "- type-check: `vendor/bin/phpstan`"]);
  write(`${project.cwd}/vendor/bin/psalm`, "");
  write(`${project.cwd}/test/test_cart.py`, "");
  assert.deepEqual(await project.works(), ["- test: `pytest test/ -q`"]);
});

scenario("a folder that the sessions filled is scratch unless git tracks it", async (world) => {
  const project = await projectWith(world);
  for (const _ of [1, 2]) {
    await project.ran(
      heredoc("demo/conf.py"),
      "sphinx-build demo demo/_build",
      heredoc("trial/a.py"),
      "mypy trial",
    );
  }
  assert.deepEqual(await project.works(), ["- type-check: `mypy trial`"]);
  for (const path of ["demo/conf.py", "trial/a.py"]) write(`${project.cwd}/${path}`, "");
  assert.deepEqual(await project.works(), []);
  await world.git(project.cwd, "add", "trial");
  assert.deepEqual(await project.works(), ["- type-check: `mypy trial`"]);
});

scenario("a command may leave a part out, unless that got around a failure", async (world) => {
  const project = await projectWith(world);
  for (const _ of [1, 2]) {
    await project.ran(fail("mvn package", "Error: totals differ"), "mvn package -DskipTests");
    await project.ran(
      "./gradlew build -x test",
      "mvn verify -DskipTests",
      "uv run --no-cache pytest --ignore=e2e --record-mode=none",
      "coverage run manage.py test",
      "ruff check --ignore E501 .",
    );
  }
  assert.deepEqual(await project.works(), [
    "- build: `./gradlew build -x test`",
    "- lint: `ruff check --ignore E501 .`",
    "- test: `uv run --no-cache pytest --ignore=e2e --record-mode=none`, `coverage run manage.py test`",
  ]);
});

scenario(
  "a failure behind a pipe is no pass, and a quoted failure is no failure",
  async (world) => {
    const project = await projectWith(world);
    const maven = "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0";
    const missing = "bash: ./scripts/test.sh: No such file or directory";
    const outputs = {
      "mvn -q test | tail": maven,
      "mvn -q verify > out.log; cat out.log": maven,
      "vendor/bin/phpunit | tail": "ERRORS!\nTests: 5, Assertions: 4, Errors: 1.",
      "dotnet test | tail": "MSBUILD : error MSB1003: Specify a project or solution file.",
      "bundle exec rspec 2>&1 | tail": "Could not find gem 'rspec' in locally installed gems.",
      "./scripts/test.sh 2>&1 | tail": missing,
      "bin/test 2>&1 | tail": "(eval):1: no such file or directory: bin/test",
      "python tests/run.py 2>&1 | tail": "python: can't open file 'tests/run.py': [Errno 2]",
      "npm test > /dev/null; echo $?": "1",
      "cargo fmt; echo $?": "0",
      "make lint | tail; cat ci.log": `${maven}\n${missing}`,
      "make build | tail; ls dist": "ls: dist: No such file or directory",
      "pytest -s | tail": `${missing}\n3 passed in 1s`,
    };
    for (const _ of [1, 2]) {
      await project.ran(...Object.entries(outputs).map(([line, output]) => run(line, output)));
    }
    assert.deepEqual(await project.works(), [
      "- build: `make build`",
      "- format: `cargo fmt`",
      "- lint: `make lint`",
      "- test: `pytest -s`",
    ]);
  },
);
