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

/** A task with one of these words prepares, ships or stops something, as `test:db:down` does. */
const NOT_A_CHECK =
  /^(?:clean(?:up)?|setup|teardown|up|down|start|stop|restart|serve|open|prepare|init|seed|deploy|publish|push|update)$/;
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

/** The usual parts of a test suite or a project, as in `test-unit.sh` and `run-e2e-tests.sh`. */
const SUITE =
  /(?:unit|integration|functional|acceptance|e2e|smoke|fast|quick|full|local|ci|backend|frontend|python|js|go|rust)/
    .source;
const SUITE_IN_NAME = new RegExp(
  `^${SUITE}[-_](?=tests?$)|(?<=^(?:tests?|lint|build))[-_]${SUITE}$`,
);

/**
 * Returns the kind of a script whose whole name is conventional: `test.sh`, `run_tests.py`,
 * `bin/lint`, `test-unit.sh`, or a runner in a folder of tests, such as `tests/run.py`.
 */
export function kindOfScript(path: string): CheckKind | undefined {
  const lowerPath = path.toLowerCase().replaceAll("\\", "/").replace(/\.\w+$/, "");
  if (/(?:^|\/)(?:tests?|spec)\/(?:run(?:ner|[-_]?all)?|all|main)$/.test(lowerPath)) return "test";
  // In other languages, a file such as `test_unit.py` holds tests, and is not their runner.
  const mayNameSuite = /(?:^|[/\\])(?:run[^/\\]*|[\w-]+(?:\.(?:sh|bash|ps1))?)$/.test(path);
  const fullName = lowerPath.replace(/^.*\//, "").replace(/^run[-_]?(?:all[-_]?)?|[-_]all$/g, "")
    .replace(/^(type|unit)[-_]/, "$1");
  const name = mayNameSuite ? fullName.replace(SUITE_IN_NAME, "") : fullName;
  return /^(?:types|typing|spec|analy[sz]e)$/.test(name)
    ? undefined
    : VERBS.get(name) ?? CHECK_TOOLS.get(name);
}

/** Words of the names of programs and scripts that act on a database, a server or an environment. */
const ACTS_ON_ENVIRONMENT =
  /(?:^|[-_.])(?:\w*(?:db|sql)|(?:db|database|postgres|mongo|redis|migrat|deploy|drop|wipe|reset|seed)\w*|env|release|backup|restore|dump|create|load|start|stop|serve|server|provision|connect|switch|setup(?!\.py))(?:$|[-_.])/;

/** Whether `test` is the name of an environment to this program, as in `dropdb.sh test`. */
export const takesEnvironment = (program: string): boolean => ACTS_ON_ENVIRONMENT.test(program);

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
    const verbKind = verb === "test" && takesEnvironment(program) ? undefined : kindOfVerb(verb);
    return CHECK_TOOLS.get(program) ?? (isLinter ? "lint" : verbKind);
  }
  const kinds = tasks.flatMap((task) => kindOfTask(task) ?? []);
  return kinds.includes("test") ? "test" : kinds.at(-1);
}
