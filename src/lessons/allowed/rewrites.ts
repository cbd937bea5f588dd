/**
 * Decides whether a repair may put one command in the place of another: the same check with another
 * runner, wrapper, variable or folder, or the same install with another package manager.
 */
import { CHECK_TOOLS, kindOfScript } from "../../text/commands/check_kinds.ts";
import { programOf } from "../../text/commands/commands.ts";
import { readCommandLine } from "../../text/commands/shell.ts";
import { folderOf } from "../command_folder.ts";
import { type CommandForm, commandOf } from "../command_forms.ts";
import { isOrdinaryCheck } from "./checks.ts";
import { oneOf } from "./names.ts";
import { isAllowedPreparation, redirectsOf } from "./preparations.ts";
import { isBuildVariable, isListedVariable, isOwnChoice } from "./variables.ts";
import { type CommandParts, commandParts, grammar, textOf, WORKSPACE_FLAGS } from "./wrappers.ts";

/** Each pattern matches the programs of one language. Any other runner may serve any language. */
const ECOSYSTEMS = [
  `npm pnpm yarn bun deno node turbo nx jest vitest mocha ava tsc eslint prettier biome playwright
  lerna gulp grunt vite next nuxt astro ng react-scripts webpack tsup jasmine`,
  `python pip uv poetry pdm hatch pipenv pytest unittest tox nox mypy pyright ruff flake8 black
  rye pixi poe invoke django-admin`,
  `go mage gotestsum golangci-lint gofmt`,
  `cargo rustfmt`,
  `mvnw? gradlew? sbt ant`,
  `ruby bundle rake rails rspec rubocop`,
  `php composer phpunit pest phpstan`,
  `dotnet msbuild`,
  `mix`,
  `swift xcodebuild`,
  `dart flutter`,
  `cmake ctest ninja meson`,
].map(oneOf);
/** The runners that belong to none of those languages. */
const OTHER_RUNNERS = oneOf(`g?make just task mise bazel(?:isk)? pre-commit zig stack cabal lein`);
/** The conventional names of a script that takes a task, as in `manage.py test` or `./run test`. */
const TASK_SCRIPT = /^(?:manage|setup|artisan|run|dev|do|x|tasks?|make|ci)(?:\.\w+)?$/;
/** Each pattern matches programs that take the same arguments. */
const INTERCHANGEABLE = [`npm pnpm yarn bun`, `mvnw?`, `gradlew?`, `g?make`, `dart flutter`].map(
  oneOf,
);

/** Arguments that do not change what is checked: verbosity, filler verbs, and a choice of folder or of the language's version. */
const NEUTRAL_ARGUMENTS = new RegExp(
  ` (?:${
    grammar(
      WORKSPACE_FLAGS,
      /-[qvsx]+|--|run|--(?:verbose|quiet|silent|no-colou?r|no-header|tb=\w+)/,
      /artisan|(?<=^cargo )\+\w[\w.-]*|(?<=^[tn]ox.* )-[es] ?(?:py[\d.]*|tests?)/,
    )
  })(?= |$)`,
  "g",
);
const PATH = /^(?!-)(?:.*[/*]|.*\.[a-z]\w{0,5}(?:::.*)?$|\.$|(?:src|lib|tests?|spec|app)\/$)/;
/** The names of a whole check, as opposed to a part such as `test:unit`. */
const GENERAL_NAME = /^(?:tests?|spec|lint|build|check|verify|fmt|format|type-?check|nextest)?$/;

const programIn = ({ key }: CommandForm): string => key.split(" ")[0] ?? "";

/** Returns the arguments that say what a command checks and how strictly, without files. */
function essentialArguments({ core }: CommandParts): string {
  return textOf(core).replace(NEUTRAL_ARGUMENTS, "").split(" ").slice(1)
    .filter((word) => !PATH.test(word)).join(" ");
}

/**
 * Returns whether a command's runner is listed, or is a conventionally named script. `helm test` and
 * `dropdb.sh test` have the verb of a check, and could do anything.
 */
function hasKnownRunner(command: string): boolean {
  const { key = "", script } = readCommandLine(command).jobs.at(-1) ?? {};
  if (script) return !!kindOfScript(script) || TASK_SCRIPT.test(programOf(script));
  const [program = "", operand = ""] = key.split(" ");
  // An interpreter may be given an installed script, as in `node node_modules/x/cli.js test`.
  return !operand.includes(".") &&
    (CHECK_TOOLS.has(program) || [OTHER_RUNNERS, ...ECOSYSTEMS].some((list) => list.test(program)));
}

/** Returns whether `passed` has no variable, `.env` file or redirection that a repair may not add. */
function addsOnlyAllowed(failed: CommandForm, passed: CommandForm): boolean {
  const [before, after] = [failed, passed].map((form) => commandParts(commandOf(form)));
  const [oldRedirects = [], newRedirects = []] = [failed, passed].map(commandOf).map(redirectsOf);
  const isListed = passed.check === "build" ? isBuildVariable : isListedVariable;
  return !!before && !!after && (before.readsEnvFile || !after.readsEnvFile) &&
    newRedirects.every((redirect) => oldRedirects.includes(redirect)) &&
    after.variables.every((word) =>
      before.variables.includes(word) || isListed(word) || isOwnChoice(word)
    );
}

function shareEcosystem(a: CommandForm, b: CommandForm): boolean {
  const [first, second] = [a, b].map((form) =>
    ECOSYSTEMS.find((programs) => programs.test(programIn(form)))
  );
  return !first || !second || first === second;
}

/** Returns whether one folder holds the other. Sibling packages have different checks, and a folder such as `tests/unit` has only some of the tests. */
function areFoldersNested(a: string, b: string): boolean {
  const [first = "", second = ""] = [a, b].map((command) =>
    `${folderOf(command)}/`.replace(/^\.\//, "")
  );
  if (second.startsWith(first) && /(?:^|\/)(?:tests?|spec)\/./.test(second.slice(first.length))) {
    return false;
  }
  return first.startsWith(second) || second.startsWith(first);
}

/**
 * Returns how `passed` may replace `failed`, or undefined if it may not. With "start", only the
 * words before the arguments differ, so the repair carries over to other arguments: `pytest -q` and
 * `uv run pytest -q`. With "whole", the commands share no arguments: `go test ./...` and `make test`.
 */
export function allowedRewrite(
  failed: CommandForm,
  passed: CommandForm,
): "start" | "whole" | undefined {
  const [from, to] = [commandOf(failed), commandOf(passed)];
  const [before, after] = [commandParts(from), commandParts(to)];
  if (!before || !after || !shareEcosystem(failed, passed) || !areFoldersNested(from, to)) {
    return undefined;
  }
  if (!failed.check) {
    return isAllowedPreparation(from) && isAllowedPreparation(to) ? "whole" : undefined;
  }
  if (failed.check !== passed.check || !addsOnlyAllowed(failed, passed) || !isOrdinaryCheck(to)) {
    return undefined;
  }
  const programs = [programIn(failed), programIn(passed)];
  const isSameTool = failed.key === passed.key ||
    INTERCHANGEABLE.some((pattern) => programs.every((program) => pattern.test(program)));
  const [oldArguments, newArguments] = [essentialArguments(before), essentialArguments(after)];
  if (isSameTool && oldArguments === newArguments) return "start";
  if (failed.key === passed.key || ![from, to].every(hasKnownRunner)) return undefined;
  // A project's test script takes the same files or names as the runner: `bin/test x` for `pytest x`.
  const [oldNames, newNames] = [oldArguments, newArguments].map((text) =>
    text.replace(/^test\b ?/, "")
  );
  const passesOnTests = passed.check === "test" && passed.script && passed.limitedTo &&
    failed.limitedTo && oldNames === newNames && !/(?:^| )-/.test(newArguments);
  if (passesOnTests) return "start";
  // Two linters check different things, and two test runners run the same tests.
  const areRivalTools = failed.check !== "test" &&
    programs.every((program) => CHECK_TOOLS.has(program) || program === "ruff");
  const isWholeCheck = GENERAL_NAME.test(oldArguments) && GENERAL_NAME.test(newArguments) &&
    !passed.limitedTo;
  return isWholeCheck && !areRivalTools ? "whole" : undefined;
}
