/**
 * Tells which kind of check a command is, from its program and verbs. Part of a file's name never
 * decides: `scripts/test.sh` runs the tests, but `test_fix.py` and `check_types.py` could be
 * anything.
 */

export type CheckKind = "test" | "build" | "lint" | "format" | "type-check" | "check";

export const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

function kindsByName(names: Partial<Record<CheckKind, string>>): Map<string, CheckKind> {
  return new Map(
    Object.entries(names).flatMap(([kind, words]) =>
      words.split(/\s+/).map((word) => [word, kind as CheckKind])
    ),
  );
}

/** Programs that are one kind of check, whatever their operands. */
export const CHECK_TOOLS = kindsByName({
  test: `pytest py.test unittest doctest nose2 nosetests trial behave jest vitest mocha ava jasmine
    rspec cucumber phpunit paratest pest behat ctest bats busted prove gotestsum ginkgo`,
  "type-check": `tsc tsgo vue-tsc svelte-check mypy pyright basedpyright phpstan psalm`,
  lint: `eslint oxlint stylelint flake8 pylint pyflakes pycodestyle bandit rubocop standardrb phpcs
    shellcheck staticcheck luacheck clang-tidy cppcheck detekt`,
  format: `prettier black isort yapf gofmt gofumpt goimports rustfmt clang-format swiftformat pint
    php-cs-fixer shfmt stylua`,
  build: `sphinx-build msbuild webpack tsup`,
});

/** Verbs, and the words of a task's name such as `test:unit` or `spotlessApply`. */
const VERBS = kindsByName({
  test: `test tests unittest unittests pytest nextest spec specs e2e`,
  "type-check": `typecheck typechecks types typing dialyzer`,
  lint: `lint linter linting clippy vet credo analyze analyse checkstyle ktlint markdownlint`,
  format: `fmt format formatting spotless`,
  build: `build compile assemble`,
  check: `check checks verify validate ci`,
});

/** Commands whose kind is not what their words suggest. The first match wins. */
const SPECIAL_COMMANDS: [RegExp, CheckKind?][] = [
  [/^(?:git|gh|glab|aws|gcloud|az|kubectl|pip|brew|apt|apt-get|conda|npm ci|composer validate)\b/],
  [/^(?:(?:cargo|deno|ty|pyrefly|astro|flow) check|srb tc)$/, "type-check"],
  [/^ruff format$/, "format"],
  [/^(?:ruff(?: check)?|biome (?:check|ci)|pre-commit|golangci-lint)$/, "lint"],
  [/^(?:(?:npm|pnpm|cargo) t|tox|nox|rake|cypress|karma start)$/, "test"],
  [/^(?:(?:make|ninja)(?: all)?|xcodebuild|mvnw? (?:package|install)|gradlew? \S*jar)$/, "build"],
];

/** A task with one of these words prepares or ships something, as `db:test:prepare` does. */
const NOT_A_CHECK = /^(?:clean|setup|prepare|init|seed|deploy|publish|push|update)$/;
/** So does a task that begins with one of these: `generate:types`, unlike `test:install`. */
const NOT_A_CHECK_IF_FIRST = /^(?:install|gen|generate|db|release|report)$/;

/**
 * Returns the kind of a verb or a task's name. The first word with a kind decides, except that a
 * later word may say what is checked: `build:test` builds, and `test:types` checks types.
 */
export function kindOfTask(name: string): CheckKind | undefined {
  const words = name.replace(/type.check/i, "typecheck").split(/[^a-z\d]+|(?<=[a-z])(?=[A-Z])/)
    .map((word) => word.toLowerCase());
  const [first, second] = words.flatMap((word) => VERBS.get(word) ?? CHECK_TOOLS.get(word) ?? []);
  if (NOT_A_CHECK_IF_FIRST.test(words[0] ?? "") || words.some((word) => NOT_A_CHECK.test(word))) {
    return undefined;
  }
  if (first === "build" || !second || second === "check") {
    // `check:links` checks one thing, and is not the project's check of everything.
    return first !== "check" || /^[a-z]+(?:[:-]all)?$/.test(name) ? first : undefined;
  }
  return first === "check" || (second !== "test" && second !== "build") ? second : first;
}

/**
 * Returns the kind of a script whose whole name is conventional: `test.sh`, `run_tests.py`,
 * `bin/lint`, or a runner in a folder of tests, such as `tests/run.py`.
 */
export function kindOfScript(path: string): CheckKind | undefined {
  const lowerPath = path.toLowerCase().replaceAll("\\", "/").replace(/\.\w+$/, "");
  if (/(?:^|\/)(?:tests?|spec)\/(?:run(?:ner|[-_]?all)?|all|main)$/.test(lowerPath)) return "test";
  const name = lowerPath.replace(/^.*\//, "").replace(/^run[-_]?(?:all[-_]?)?|[-_]all$/g, "")
    .replace(/^(type|unit)[-_]/, "$1");
  return /^(?:types|typing|spec|analy[sz]e)$/.test(name)
    ? undefined
    : VERBS.get(name) ?? CHECK_TOOLS.get(name);
}

/** Returns the kind of a verb that is spelt exactly, as in `manage.py test`. */
export const kindOfVerb = (verb: string): CheckKind | undefined =>
  /^(?:tests?|lint|build|check|verify|fmt|format|type-?check)$/.test(verb)
    ? kindOfTask(verb)
    : undefined;

/**
 * Returns the kind of an installed program. `key` is the program and its verb, and `tasks` are the
 * names that it is asked to run, if it is a program that takes such names.
 */
export function kindOfProgram(key: string, tasks: string[] | undefined): CheckKind | undefined {
  const [program = "", verb = ""] = key.split(" ");
  const special = SPECIAL_COMMANDS.find(([pattern]) => pattern.test(key));
  if (special && !tasks?.slice(1).some(kindOfTask)) return special[1];
  if (!tasks) {
    const isLinter = /lint(?:-cli2?)?$/.test(program) && !/^(?:init|install|version)$/.test(verb);
    return CHECK_TOOLS.get(program) ?? (isLinter ? "lint" : kindOfVerb(verb));
  }
  const kinds = tasks.flatMap((task) => kindOfTask(task) ?? []);
  return kinds.includes("test") ? "test" : kinds.at(-1);
}
