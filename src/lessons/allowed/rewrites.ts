/**
 * Decides whether a repair may put one command in the place of another: the same check with another
 * runner, wrapper, variable or folder, or the same install with another package manager.
 */
import { CHECK_TOOLS } from "../../text/commands/check_kinds.ts";
import { folderOf } from "../command_folder.ts";
import { type CommandForm, commandOf } from "../command_forms.ts";
import { isOrdinaryCheck } from "./checks.ts";
import { oneOf } from "./names.ts";
import { isAllowedPreparation } from "./preparations.ts";
import { isListedVariable } from "./variables.ts";
import { type CommandParts, commandParts, grammar, textOf, WORKSPACE_FLAGS } from "./wrappers.ts";

/** Each pattern matches the programs of one language. Any other program may serve any language. */
const ECOSYSTEMS = [
  `npm pnpm yarn bun deno node turbo nx jest vitest mocha ava tsc eslint prettier biome playwright`,
  `python pip uv poetry pdm hatch pipenv pytest unittest tox nox mypy pyright ruff flake8 black`,
  `go gotestsum golangci-lint gofmt`,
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
/** Each pattern matches programs that take the same arguments. */
const INTERCHANGEABLE = [`npm pnpm yarn bun`, `mvnw?`, `gradlew?`, `g?make`, `dart flutter`].map(
  oneOf,
);

/** Arguments that do not change what is checked: verbosity, filler verbs, and a choice of folder. */
const NEUTRAL_ARGUMENTS = new RegExp(
  ` (?:${
    grammar(
      WORKSPACE_FLAGS,
      /-[qvsx]+|--|run|--(?:verbose|quiet|silent|no-colou?r|no-header|tb=\w+)/,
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

function shareEcosystem(a: CommandForm, b: CommandForm): boolean {
  const [first, second] = [a, b].map((form) =>
    ECOSYSTEMS.find((programs) => programs.test(programIn(form)))
  );
  return !first || !second || first === second;
}

/** Returns whether one folder holds the other. Sibling packages have different checks. */
function areFoldersNested(a: string, b: string): boolean {
  const [first = "", second = ""] = [a, b].map((command) =>
    `${folderOf(command)}/`.replace(/^\.\//, "")
  );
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
  const addsOnlyListed = (before.readsEnvFile || !after.readsEnvFile) &&
    after.variables.every((word) => before.variables.includes(word) || isListedVariable(word));
  if (failed.check !== passed.check || !addsOnlyListed || !isOrdinaryCheck(to)) return undefined;
  const programs = [programIn(failed), programIn(passed)];
  const isSameTool = failed.key === passed.key ||
    INTERCHANGEABLE.some((pattern) => programs.every((program) => pattern.test(program)));
  const [oldArguments, newArguments] = [essentialArguments(before), essentialArguments(after)];
  if (isSameTool && oldArguments === newArguments) return "start";
  // Two linters check different things, and two test runners run the same tests.
  const areRivalTools = failed.check !== "test" &&
    programs.every((program) => CHECK_TOOLS.has(program) || program === "ruff");
  const isWholeCheck = GENERAL_NAME.test(oldArguments) && GENERAL_NAME.test(newArguments) &&
    !passed.limitedTo;
  return isWholeCheck && !areRivalTools && failed.key !== passed.key ? "whole" : undefined;
}
