/**
 * Works out what a shell line does: the programs and verbs (subcommands) that it runs, without
 * wrappers and flags. `cd app && timeout 60 npm run test | tail` has one job, `npm test`.
 */
import { parseShellSteps, type ShellStep } from "./shell.ts";

export type CheckKind = "test" | "build" | "lint" | "format" | "type-check" | "check";

/** A step that does real work, as opposed to a step that only reads or that prepares the next. */
export interface Job {
  step: ShellStep;
  /** The program and its verbs, such as `npm test`. It is the same however the job is invoked. */
  key: string;
  /** The index of the program in the step's words, after wrappers such as `timeout 60`. */
  start: number;
  /** The index after the last verb. */
  end: number;
  /** The kind of check that the job runs, if any. */
  check?: CheckKind;
}

export interface CommandLine {
  steps: ShellStep[];
  /** Empty for a line that only reads. */
  jobs: Job[];
  /**
   * Whether the last step is not a job, so that the line's exit status may come from a look-up such
   * as a `grep` that found nothing.
   */
  endsInLookUp: boolean;
}

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Programs that never count as a job: they read, print, or manage the shell and its processes. */
export const LOOK_UP_PROGRAMS = setOf(
  `ls ll tree find fd grep egrep fgrep rg ag ack cat bat head tail less more wc stat file du df which
  where whereis type command whoami pwd test [ diff cmp comm sed awk cut sort uniq tr jq yq xargs
  echo printf true false : date printenv basename dirname realpath readlink ps pgrep lsof ss netstat
  nl column xxd od strings md5sum shasum sha256sum tee cd pushd popd export set unset source . sleep
  base64 wait exit read pkill kill killall continue break local dir get-childitem get-content select-string`,
);
/** Verbs that only read, as in `git status` or `npm view`. */
const READ_ONLY_VERBS = setOf(
  `status log diff show grep blame ls-files ls-tree ls-remote rev-parse rev-list cat-file branch tag
  config remote describe check-ignore merge-base reflog shortlog show-ref for-each-ref ls list view
  info why outdated version help get search logs ps inspect doc checks watch`,
);
/** File and git housekeeping. These count as jobs only in a line that has no other job. */
const HOUSEKEEPING = setOf(
  `mkdir rm rmdir cp mv touch chmod ln git-add git-stash git-fetch git-checkout`,
);

/**
 * Programs that take verbs. Their next word is a verb, so they are never guessed to be wrappers.
 */
const PROGRAMS_WITH_VERBS = setOf(
  `git gh glab npm pnpm yarn bun deno go cargo make just task mise uv poetry pip pip3 mvn mvnw gradle
  gradlew dotnet docker podman kubectl helm terraform bundle rake rails composer mix swift flutter
  dart bazel cmake turbo nx brew apt apt-get aws gcloud az zig stack cabal sbt`,
);
/** Programs whose operands are not verbs. */
const PROGRAMS_WITHOUT_VERBS = setOf(
  `pytest jest vitest mocha ava tsc eslint prettier mypy pyright flake8 pylint black isort rspec
  phpunit pest phpstan shellcheck ctest gofmt rustfmt tox rubocop bats luacheck curl wget ssh`,
);
const INTERPRETERS = /^(?:python[\d.]*|node|tsx|ts-node|ruby|perl|php|(?:ba|z)?sh|pwsh)$/;
/** Commands that are followed by a second verb, as in `gh pr create` or `docker compose up`. */
const TAKES_SECOND_VERB =
  /^(?:gh|glab|aws|gcloud|az|docker compose|go mod|git (?:stash|worktree)|uv pip)$/;
const WRAPPERS = setOf(`env sudo time timeout gtimeout nice nohup exec npx bunx pnpx uvx xvfb-run`);
/** Verbs that run another command, as in `uv run pytest` or `pnpm exec tsc`. */
const WRAPPING_VERBS = /^(?:(?:uv|poetry|pipenv|pdm|hatch|conda) run|\S+ (?:exec|dlx|x))$/;
const CONTAINER_COMMAND = /^(?:docker|podman)(?:[ -]compose)? (?:run|exec) /;
/** Common flags that take the next word as their value. */
export const FLAG_WITH_VALUE =
  /^(?:-(?:[CFfcwp]|pl|scheme|destination|project|workspace|configuration|sdk|derivedDataPath)|--(?:filter|cwd|prefix|dir|directory|workspace|project|with|repo|config|file))$/;

/** Patterns that classify a job by its key. The first match wins. */
const CHECKS: [CheckKind, RegExp][] = [
  [
    "type-check",
    /\b(?:type-?check|check[:-]types|types|v?(?:ue-)?tsc|mypy|pyright|phpstan|dialyzer)\b|^(?:(?:cargo|deno|ty|pyrefly) |svelte-)check/,
  ],
  [
    "lint",
    /lint|\b(?:clippy|vet|flake8|rubocop|shellcheck|staticcheck|luacheck|pre-commit|credo|analyze|ruff check|biome (?:check|ci))\b/,
  ],
  ["format", /\b(?:fmt|format|prettier|black|isort|gofmt|rustfmt|spotless\w*)\b/],
  [
    "test",
    /\b(?:tests?|(?:py|unit|nex|vi|c)test|jest|mocha|ava|r?spec|phpunit|pest|bats|tox|e2e)\b|^npm t$|^gradlew? .*test/,
  ],
  [
    "build",
    /\b(?:build|compile|assemble\w*)\b|^(?:make|ninja|xcodebuild|mvnw? (?:package|install))$/,
  ],
  ["check", /^(?!npm ci$)\w+ (?:check|verify|validate|ci)(?:[:-]all)?$/],
];

/** Returns a program's name in lower case, without its folder and its Windows extension. */
export const programOf = (word = ""): string =>
  word.replace(/^.*[/\\]/, "").replace(/\.(?:exe|cmd|bat)$/, "").toLowerCase();
const isKnownProgram = (program: string): boolean =>
  PROGRAMS_WITH_VERBS.has(program) || PROGRAMS_WITHOUT_VERBS.has(program) ||
  INTERPRETERS.test(program);

/**
 * Returns the index, from `at`, of the next word that is not a flag, a flag's value, a variable
 * assignment or a number.
 */
function nextOperand(words: string[], at: number): number {
  while (/^(?:[-+]|\w+=|[\d.]+[smh]?$)/.test(words[at] ?? "")) {
    at += FLAG_WITH_VALUE.test(words[at] ?? "") ? 2 : 1;
  }
  return at;
}

/**
 * Returns the index of the program that a step really runs, after any wrappers. In
 * `sudo timeout 60 npx jest` it is the index of `jest`.
 */
export function programIndex(words: string[], at = 0): number {
  const program = programOf(words[at]);
  const next = nextOperand(words, at + 1);
  if (next >= words.length || LOOK_UP_PROGRAMS.has(program)) return at;
  if (INTERPRETERS.test(program)) return words[at + 1] === "-m" && words[at + 2] ? at + 2 : at;
  if (WRAPPERS.has(program)) return programIndex(words, next);
  if (CONTAINER_COMMAND.test(words.slice(at).join(" "))) {
    const inside = words.findIndex((word, index) => index > at + 3 && isKnownProgram(word));
    return inside < 0 ? at : programIndex(words, inside);
  }
  const dashesIndex = words.findIndex((word, index) =>
    index > at && (word === "--" || (program === "nix" && /^(?:-c|--command)$/.test(word)))
  );
  const inner = dashesIndex > 0 && words[dashesIndex + 1]
    ? dashesIndex + 1
    : nextOperand(words, next + 1);
  if (WRAPPING_VERBS.test(`${program} ${words[next]}`) && !/^(?:docker|kubectl)$/.test(program)) {
    return inner < words.length ? programIndex(words, inner) : at;
  }
  if (isKnownProgram(program) || HOUSEKEEPING.has(program)) return at;
  // An unknown program counts as a wrapper if it is given a known program: `with-env npm test`.
  const wrapped = [next, inner].find((index) =>
    isKnownProgram(words[index] ?? "") ||
    (index === at + 1 && /^(?:ls|grep|rg|find|cat|diff)$/.test(words[index] ?? ""))
  );
  return wrapped ? programIndex(words, wrapped) : at;
}

/**
 * Returns the job that a step runs, or undefined if the step only reads. The key is built from the
 * program and then one verb at a time. Flags and filler verbs are skipped, so both
 * `npm --prefix app run test` and `npm test` get the key `npm test`.
 */
function jobOf(step: ShellStep): Job | undefined {
  const { words } = step;
  const start = programIndex(words);
  let key = programOf(words[start]).replace(/^(python|pip)[\d.]+$/, "$1").replace(/(?<=.)@.*/, "");
  if (
    !key || LOOK_UP_PROGRAMS.has(key) || words.some((word) => /^--(?:help|version)$/.test(word))
  ) {
    return undefined;
  }
  let end = start + 1;
  if (key === "node" && words[end] === "--test") {
    return { step, key: "node test", start, end: end + 1, check: "test" };
  }
  for (
    let verbsLeft = PROGRAMS_WITHOUT_VERBS.has(key) || HOUSEKEEPING.has(key) ? 0 : 1;
    verbsLeft > 0;
  ) {
    const at = nextOperand(words, end);
    const word = words[at] ?? "";
    const isScript = /^[\w./-]+\.(?:[cm]?[jt]s|py|sh|rb|pl|php)$/.test(word);
    const isVerb = /^:?[a-z][\w:-]*$/i.test(word) && (!INTERPRETERS.test(key) || key === "php");
    if (!isScript && !isVerb) break;
    end = at + 1;
    // In `mvn clean test` and `python manage.py test`, the word that gives the purpose comes next.
    const isPurposeNext = /^(?:test|lint|build|check|compile|package|verify)$/.test(
      words[end] ?? "",
    );
    if (isPurposeNext && word === "clean") continue;
    if (isPurposeNext && INTERPRETERS.test(key)) {
      key += ` ${programOf(word)} ${words[end++]}`;
      break;
    }
    if (/^(?:run|run-script|task)$/.test(word) && !/^(?:go|cargo|gh|docker|dotnet)\b/.test(key)) {
      continue;
    }
    if (word === "workspace" && key === "yarn") end++;
    else key += ` ${programOf(word)}`;
    if (
      word !== "workspace" && !TAKES_SECOND_VERB.test(key) &&
        !TAKES_SECOND_VERB.test(key.replace(/ \S+$/, "")) ||
      key.split(" ").length > 2
    ) verbsLeft--;
  }
  const keyVerbs = key.split(" ").slice(1);
  const isReadOnly = PROGRAMS_WITH_VERBS.has(programOf(words[start])) &&
    READ_ONLY_VERBS.has(keyVerbs.at(-1) ?? "") &&
    !/^(?:go get|(?:npm|pnpm|yarn|bun|make|just|mise) (?:watch|doc|checks))$/.test(key);
  const isApiRead = key.startsWith("gh api") &&
    !words.some((word) => /^(?:-[XfF]|--(?:method|field|raw|input))/.test(word));
  if (isReadOnly || isApiRead) return undefined;
  const check = /^(?:git|gh|glab|rm|mkdir) /.test(`${key} `)
    ? undefined
    : CHECKS.find(([, pattern]) => pattern.test(key.replaceAll("_", "-")))?.[0];
  return { step, key, start, end, check };
}

const parsedLines = new Map<string, CommandLine>();

/** Parses a shell line into its steps and jobs. Results are cached. */
export function readCommandLine(line: string): CommandLine {
  const cached = parsedLines.get(line);
  if (cached) return cached;
  const steps = parseShellSteps(line);
  const allJobs = steps.flatMap((step) => jobOf(step) ?? []);
  const unpipedJobs = allJobs.filter(({ step }) => !step.readsPipe);
  const mainJobs = unpipedJobs.filter(({ key }) => !HOUSEKEEPING.has(key.replace(" ", "-")));
  const last = steps.at(-1);
  const commandLine = {
    steps,
    jobs: mainJobs.length > 0 ? mainJobs : unpipedJobs,
    endsInLookUp: !allJobs.some(({ step }) => step === last),
  };
  // Capture, the digest and lessons each parse the same lines, one after the other.
  if (parsedLines.size >= 2000) parsedLines.clear();
  parsedLines.set(line, commandLine);
  return commandLine;
}

/**
 * Returns the subject of each commit that a line makes. A subject is empty if it is not literally
 * in the line.
 */
export function commitSubjects({ jobs }: CommandLine): string[] {
  return jobs.filter(({ key, step }) => key === "git commit" && !step.words.includes("--dry-run"))
    .map(({ step: { words, input }, end }) => {
      const at = words.findIndex((word, at) => at >= end && /^(?:-[a-z]*m|--message)/.test(word));
      const message = at < 0
        ? input
        : words[at]?.replace(/^(?:-[a-z]*?m|--message=?)/, "") || words[at + 1];
      const text = (message ?? "").replace(/^\$\(\s*cat\s*<<.*\n/, "").trim();
      return /^[$`]/.test(text) ? "" : text.split("\n", 1)[0] ?? "";
    });
}
