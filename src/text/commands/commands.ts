/** What a shell line is for: the programs and verbs that it runs, apart from how it is dressed. */
import { type Step, stepsOf } from "./shell.ts";

export type CheckKind = "test" | "build" | "lint" | "format" | "type-check" | "check";

/** A step that does something, as opposed to one that looks something up or prepares the next. */
export interface Job {
  step: Step;
  /** Its program and verbs, such as `npm test`: the same for every way of running it. */
  key: string;
  /** How many of the step's words are wrappers, such as `timeout 60`, and where its verbs end. */
  start: number;
  end: number;
  check?: CheckKind;
}

export interface CommandLine {
  steps: Step[];
  /** None for a line that only looks something up. */
  jobs: Job[];
  /** Whether its exit status may be that of a look-up, such as a `grep` that found nothing. */
  endsInLookUp: boolean;
}

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

export const LOOK_UPS = setOf(
  `ls ll tree find fd grep egrep fgrep rg ag ack cat bat head tail less more wc stat file du df which
  where whereis type command whoami pwd test [ diff cmp comm sed awk cut sort uniq tr jq yq xargs
  echo printf true false : date printenv basename dirname realpath readlink ps pgrep lsof ss netstat
  nl column xxd od strings md5sum shasum sha256sum tee cd pushd popd export set unset source . sleep
  base64 wait exit read pkill kill killall continue break local dir get-childitem get-content select-string`,
);
const LOOKING_VERBS = setOf(
  `status log diff show grep blame ls-files ls-tree ls-remote rev-parse rev-list cat-file branch tag
  config remote describe check-ignore merge-base reflog shortlog show-ref for-each-ref ls list view
  info why outdated version help get search logs ps inspect doc checks watch`,
);
/** They count as a line's work only where it does nothing else. */
const CHORES = setOf(
  `mkdir rm rmdir cp mv touch chmod ln git-add git-stash git-fetch git-checkout`,
);

/** Programs that take verbs, and so are never taken for a wrapper of the word after them. */
const DRIVERS = setOf(
  `git gh glab npm pnpm yarn bun deno go cargo make just task mise uv poetry pip pip3 mvn mvnw gradle
  gradlew dotnet docker podman kubectl helm terraform bundle rake rails composer mix swift flutter
  dart bazel cmake turbo nx brew apt apt-get aws gcloud az zig stack cabal sbt`,
);
const VERBLESS = setOf(
  `pytest jest vitest mocha ava tsc eslint prettier mypy pyright flake8 pylint black isort rspec
  phpunit pest phpstan shellcheck ctest gofmt rustfmt tox rubocop bats luacheck curl wget ssh`,
);
const INTERPRETERS = /^(?:python[\d.]*|node|tsx|ts-node|ruby|perl|php|(?:ba|z)?sh|pwsh)$/;
const TWO_VERBS = /^(?:gh|glab|aws|gcloud|az|docker compose|go mod|git (?:stash|worktree)|uv pip)$/;
const WRAPPERS = setOf(`env sudo time timeout gtimeout nice nohup exec npx bunx pnpx uvx xvfb-run`);
const WRAPPING_VERBS = /^(?:(?:uv|poetry|pipenv|pdm|hatch|conda) run|\S+ (?:exec|dlx|x))$/;
const CONTAINER = /^(?:docker|podman)(?:[ -]compose)? (?:run|exec) /;
export const TAKES_VALUE =
  /^(?:-(?:[CFfcwp]|pl|scheme|destination|project|workspace|configuration|sdk|derivedDataPath)|--(?:filter|cwd|prefix|dir|directory|workspace|project|with|repo|config|file))$/;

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

export const programOf = (word = ""): string =>
  word.replace(/^.*[/\\]/, "").replace(/\.(?:exe|cmd|bat)$/, "").toLowerCase();
const isKnown = (program: string): boolean =>
  DRIVERS.has(program) || VERBLESS.has(program) || INTERPRETERS.test(program);

/** The place of the next word, from `at`, that is no flag, no flag's value and no variable. */
function nextOperand(words: string[], at: number): number {
  while (/^(?:[-+]|\w+=|[\d.]+[smh]?$)/.test(words[at] ?? "")) {
    at += TAKES_VALUE.test(words[at] ?? "") ? 2 : 1;
  }
  return at;
}

/** The place of the program that a step is about, behind any wrappers. */
export function programAt(words: string[], at = 0): number {
  const program = programOf(words[at]);
  const next = nextOperand(words, at + 1);
  if (next >= words.length || LOOK_UPS.has(program)) return at;
  if (INTERPRETERS.test(program)) return words[at + 1] === "-m" && words[at + 2] ? at + 2 : at;
  if (WRAPPERS.has(program)) return programAt(words, next);
  if (CONTAINER.test(words.slice(at).join(" "))) {
    const inside = words.findIndex((word, place) => place > at + 3 && isKnown(word));
    return inside < 0 ? at : programAt(words, inside);
  }
  const dashes = words.findIndex((word, place) =>
    place > at && (word === "--" || (program === "nix" && /^(?:-c|--command)$/.test(word)))
  );
  const inner = dashes > 0 && words[dashes + 1] ? dashes + 1 : nextOperand(words, next + 1);
  if (WRAPPING_VERBS.test(`${program} ${words[next]}`) && !/^(?:docker|kubectl)$/.test(program)) {
    return inner < words.length ? programAt(words, inner) : at;
  }
  if (isKnown(program) || CHORES.has(program)) return at;
  // People have wrappers of their own. One is known by the familiar program that it is given.
  const wrapped = [next, inner].find((place) =>
    isKnown(words[place] ?? "") ||
    (place === at + 1 && /^(?:ls|grep|rg|find|cat|diff)$/.test(words[place] ?? ""))
  );
  return wrapped ? programAt(words, wrapped) : at;
}

function jobOf(step: Step): Job | undefined {
  const { words } = step;
  const start = programAt(words);
  let key = programOf(words[start]).replace(/^(python|pip)[\d.]+$/, "$1").replace(/(?<=.)@.*/, "");
  if (!key || LOOK_UPS.has(key) || words.some((word) => /^--(?:help|version)$/.test(word))) {
    return undefined;
  }
  let end = start + 1;
  if (key === "node" && words[end] === "--test") {
    return { step, key: "node test", start, end: end + 1, check: "test" };
  }
  for (let verbs = VERBLESS.has(key) || CHORES.has(key) ? 0 : 1; verbs > 0;) {
    const at = nextOperand(words, end);
    const word = words[at] ?? "";
    const isScript = /^[\w./-]+\.(?:[cm]?[jt]s|py|sh|rb|pl|php)$/.test(word);
    const isVerb = /^:?[a-z][\w:-]*$/i.test(word) && (!INTERPRETERS.test(key) || key === "php");
    if (!isScript && !isVerb) break;
    end = at + 1;
    // As in `mvn clean test` and `python manage.py test`, what it is for comes next.
    const leadsOn = /^(?:test|lint|build|check|compile|package|verify)$/.test(words[end] ?? "");
    if (leadsOn && word === "clean") continue;
    if (leadsOn && INTERPRETERS.test(key)) {
      key += ` ${programOf(word)} ${words[end++]}`;
      break;
    }
    if (/^(?:run|run-script|task)$/.test(word) && !/^(?:go|cargo|gh|docker|dotnet)\b/.test(key)) {
      continue;
    }
    if (word === "workspace" && key === "yarn") end++;
    else key += ` ${programOf(word)}`;
    if (
      word !== "workspace" && !TWO_VERBS.test(key) && !TWO_VERBS.test(key.replace(/ \S+$/, "")) ||
      key.split(" ").length > 2
    ) verbs--;
  }
  const verb = key.split(" ").slice(1);
  const looks = DRIVERS.has(programOf(words[start])) && LOOKING_VERBS.has(verb.at(-1) ?? "") &&
    !/^(?:go get|(?:npm|pnpm|yarn|bun|make|just|mise) (?:watch|doc|checks))$/.test(key);
  const fetches = key.startsWith("gh api") &&
    !words.some((word) => /^(?:-[XfF]|--(?:method|field|raw|input))/.test(word));
  if (looks || fetches) return undefined;
  const check = /^(?:git|gh|glab|rm|mkdir) /.test(`${key} `)
    ? undefined
    : CHECKS.find(([, pattern]) => pattern.test(key.replaceAll("_", "-")))?.[0];
  return { step, key, start, end, check };
}

const known = new Map<string, CommandLine>();

export function readCommandLine(line: string): CommandLine {
  const cached = known.get(line);
  if (cached) return cached;
  const steps = stepsOf(line);
  const all = steps.flatMap((step) => jobOf(step) ?? []);
  const own = all.filter(({ step }) => !step.filters);
  const major = own.filter(({ key }) => !CHORES.has(key.replace(" ", "-")));
  const last = steps.at(-1);
  const read = {
    steps,
    jobs: major.length > 0 ? major : own,
    endsInLookUp: !all.some(({ step }) => step === last),
  };
  // Capture, the digest and lessons each ask about the same lines in turn.
  if (known.size >= 2000) known.clear();
  known.set(line, read);
  return read;
}

/** The subject of each commit that a line makes, where the line itself gives it. */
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
