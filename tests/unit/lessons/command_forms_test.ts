/** A command is kept whole, or not at all. */
import assert from "node:assert/strict";
import { commandFromFolder } from "../../../src/lessons/command_folder.ts";
import { commandOf, formsOf } from "../../../src/lessons/command_forms.ts";

const formsIn = (line) => formsOf(line, { top: "/home/user/shop" });
const shown = (line) => formsIn(line).map((form) => form && commandOf(form));

Deno.test("redirections, flag values and quotes stay", () => {
  const whole = [
    "psql shop < schema.sql",
    "sqlc dump > db/schema.sql",
    "docker build -f docker/Dockerfile.dev -t shop .",
    "dotnet test -v minimal /p:CollectCoverage=true",
    "pytest -k 'cents and not tax' tests/test_cart.py",
    "bazel test //shop/...",
    "set -a && source .env && set +a && pytest",
    "cd 'my app' && npm test",
  ];
  assert.deepEqual(whole.flatMap(shown), whole);
});

Deno.test("a command is rewritten to run from the top of any checkout", () => {
  const rewritten = {
    "timeout 60 pytest 2>&1 > /tmp/out.txt | tail": ["pytest"],
    "(psql shop) < schema.sql 2> errors.txt": ["psql shop < schema.sql"],
    "CI=1 bash -c 'make test'": ["CI=1 make test"],
    "(cd api && pytest) && npm test": ["cd api && pytest", "npm test"],
    "cd /home/user/shop/tests && PYTHONPATH=/home/user/shop python runtests.py": [
      "cd tests && PYTHONPATH=.. python runtests.py",
    ],
    "PYTHONPATH=$(pwd) /home/user/shop/bin/test": ["PYTHONPATH=$PWD ./bin/test"],
    "source .venv/bin/activate && cd api && pytest": [
      "cd api && source ../.venv/bin/activate && pytest",
    ],
  };
  for (const [line, expected] of Object.entries(rewritten)) assert.deepEqual(shown(line), expected);
});

Deno.test("a command that cannot be run again has no form", () => {
  const lines = [
    "DATABASE_URL=postgres://app:[redacted]@db/shop pytest",
    "pytest tests/test_ca…",
    "pytest /tmp/test_a.py",
    "psql shop < /tmp/schema.sql",
    "psql shop <<EOF\nselect 1\nEOF",
    "/home/user/.pyenv/shims/pytest",
    "pytest /home/user/shop-old/tests",
    "pytest ../other/tests",
    "pytest $FILES",
    "pytest -k 'a  b'",
    'eval "$(direnv export bash)" && pytest',
    "export PYTHONPATH=$PWD && cd api && pytest",
    "pushd api && popd && pytest",
    "docker exec 3fa9c21b07de pytest",
  ];
  assert.deepEqual(lines.filter((line) => shown(line).at(-1)), []);
});

Deno.test("selectors are removed only where the rest is certainly valid", () => {
  const unlimited = {
    "pytest -q tests/test_a.py -k cents": ["-q"],
    "npm test -- -t cents": [],
    "./gradlew test --tests CartTest": [],
    "pytest --junitxml out/report.xml tests/test_a.py": undefined,
    "pnpm test --filter web": undefined,
    "go test ./cart": undefined,
    "python -m unittest tests.test_a": undefined,
  };
  for (const [line, expected] of Object.entries(unlimited)) {
    const [form] = formsIn(line);
    assert.deepEqual([!!form.limitedTo, form.unlimitedOptions], [true, expected], line);
  }
});

Deno.test("the cd is from the reader's folder", () => {
  assert.deepEqual(
    ["cd api && pytest", "cd 'my app' && npm test", "make"].map((command) =>
      commandFromFolder(command, "api")
    ),
    ["pytest", "cd '../my app' && npm test", "cd .. && make"],
  );
});

Deno.test("only words that are certainly files must exist", () => {
  const paths = {
    "cd api && .venv/bin/pytest tests/test_a.py::test_b": [
      "api",
      "api/.venv/bin/pytest",
      "api/tests/test_a.py",
    ],
    "psql shop < db/schema.sql": ["db/schema.sql"],
    "go test ./cart/... example.com/shop/tax": ["cart"],
    "eslint --ext .js --output-file out/lint.json .": [],
    "golangci-lint run --new-from-rev origin/main": [],
    "pip install -r requirements-old.txt": ["requirements-old.txt"],
    "docker build -f Dockerfile.dev -t shop .": ["Dockerfile.dev"],
    "make -f ci.mk test": ["ci.mk"],
    "make -C api -f ci.mk test": ["api"],
    "docker compose -f compose.ci.yml run --rm web pytest tests/a.py": ["compose.ci.yml"],
    "pytest --config-file=ci/a.ini --junitxml=out/a.xml -p shop.plugin": ["ci/a.ini"],
    "npx jest --config=web/jest.config.js": ["web/jest.config.js"],
    "pnpm --filter web exec jest --config=jest.config.js": [],
    "npx mocha -r ts-node/register": [],
    "dotnet test -c Release -f net8.0": [],
    "python -m tests.run": ["tests/run.py"],
    "docker compose exec web pytest /app/tests/test_a.py": [],
  };
  for (const [line, expected] of Object.entries(paths)) {
    assert.deepEqual(formsIn(line)[0].paths, expected, line);
  }
});

Deno.test("a name that only contains `test` is no test", () => {
  const kinds = (lines) => lines.map((line) => formsIn(line)[0].check);
  const others = [
    "java Test",
    "npm run test:db:down",
    "make test-db-up",
    "make test-teardown",
    "./scripts/dropdb.sh test",
    "bin/deploy test",
    "python test_unit.py",
    "./test-fix.sh",
  ];
  assert.deepEqual(kinds(others), others.map(() => undefined));
  const tests = [
    "npm run test:db",
    "python setup.py test",
    "./dev.sh test",
    "cargo xtask test",
    "./scripts/test-unit.sh",
    "bin/run-integration-tests",
  ];
  assert.deepEqual(kinds(tests), tests.map(() => "test"));
});
