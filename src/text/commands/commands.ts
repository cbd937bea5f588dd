/**
 * Works out what a shell line does: the programs and verbs (subcommands) that it runs, without
 * wrappers and flags. `cd app && timeout 60 npm run test | tail` has one job, `npm test`.
 */
import {
  CHECK_TOOLS,
  type CheckKind,
  kindOfProgram,
  kindOfScript,
  kindOfTask,
  kindOfVerb,
  setOf,
  takesEnvironment,
} from "./check_kinds.ts";
import { parseShellSteps, type ShellStep } from "./shell.ts";

export type { CheckKind };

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
  /** The script file that the job runs, as written, if the job is not an installed program. */
  script?: string;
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
  dart bazel cmake turbo nx brew apt apt-get aws gcloud az zig stack cabal sbt
  hatch pdm pipenv pixi rye poe invoke meson ninja bazelisk ant lein xcodebuild lerna gulp grunt mage`,
);
/** Programs whose operands are not verbs. */
const PROGRAMS_WITHOUT_VERBS = setOf(
  `${[...CHECK_TOOLS.keys()].join(" ")} tox nox curl wget ssh`,
);
/** Programs whose operand names a database, a file or a class, which may well be called `test`. */
const TAKES_A_NAME =
  /^(?:psql|mysql\w*|mongo\w*|sqlite3|\w+db|code|open|man|zip|unzip|tar|gcc|g\+\+|cc|clang|rustc|javac?|kotlinc?|groovy|lua|mono|sphinx-\w+)$/;
/** Programs that run every task that they are given, as in `mvn clean compile test`. */
const RUNS_SEVERAL_TASKS = /^(?:make|mvnw?|gradlew?|rake|sbt|ninja|ant|xcodebuild|turbo)$/;
/** Programs whose `run` takes either a task of the project or another program. */
const RUNS_TASK_OR_PROGRAM = /^(?:hatch|pdm|pipenv|pixi|rye)$/;
const SCRIPT_FILE = /^[\w@./\\:-]+\.(?:[cm]?[jt]s|py|sh|bash|rb|pl|php|ps1)$/;
/** Folders into which programs are installed. A program there is not a script of the project. */
const INSTALLED_PROGRAM =
  /^(?:\/usr|\/bin|~|\$\{?HOME)|(?:^|\/)(?:node_modules|vendor|\.?v?env[\w.-]*|\.tox)\//;
const INTERPRETERS = /^(?:python[\d.]*|py|node|tsx|ts-node|ruby|perl|php|(?:ba|z)?sh|pwsh)$/;
/** Commands that are followed by a second verb, as in `gh pr create` or `docker compose up`. */
const TAKES_SECOND_VERB =
  /^(?:gh|glab|aws|gcloud|az|docker compose|go mod|cargo (?:xtask|make)|git (?:stash|worktree)|uv pip)$/;
const WRAPPERS = setOf(`env sudo time timeout gtimeout nice nohup exec npx bunx pnpx uvx xvfb-run`);
/** Verbs that run another command, as in `uv run pytest` or `pnpm exec tsc`. */
const WRAPPING_VERBS =
  /^(?:(?:uv|poetry|pipenv|pdm|hatch|pixi|rye|pipx|conda|(?:micro)?mamba|coverage) run|\S+ (?:exec|dlx|x))$/;
/** Matches the words up to the `run` or `exec` of a command in a container. */
export const CONTAINER_COMMAND =
  /^(?:docker|podman)(?:[ -]compose(?: -\S+(?: [^-]\S*)?)*?)? (?:run|exec)(?= )/;
/** Common flags that take the next word as their value. */
export const FLAG_WITH_VALUE =
  /^(?:-(?:[CFfcwp]|pl|scheme|destination|project|workspace|configuration|sdk|derivedDataPath)|--(?:filter|cwd|prefix|dir|directory|workspace|project|with|repo|config|file))$/;

/** More such flags, of environment managers, interpreters and build tools. */
const TOOL_FLAG_WITH_VALUE =
  /^--(?:extra|(?:only-|no-)?group|with-(?:requirements|editable)|rcfile|omit|include|python|package|env|env-file|name|from|source|import|require|loader|manifest-path|projects)$/;
/** Short flags that take a value only in a command with one of these programs. */
const PROGRAMS_BY_VALUE_FLAG = new Map([
  ["-W", /python|^py$/],
  ["-X", /python|^py$/],
  ["-x", /gradle/],
  ["-n", /^(?:conda|(?:micro)?mamba)$/],
  ["-e", /^(?:hatch|pixi)$/],
]);

/** Returns a program's name in lower case, without its folder and its Windows extension. */
export const programOf = (word = ""): string =>
  word.replace(/^.*[/\\]/, "").replace(/\.(?:exe|cmd|bat)$/, "").toLowerCase();
const isKnownProgram = (program: string): boolean =>
  PROGRAMS_WITH_VERBS.has(program) || PROGRAMS_WITHOUT_VERBS.has(program) ||
  INTERPRETERS.test(program);
/** Whether a word names a program that only reads. A project's own `bin/test` is not one. */
const isLookUp = (word = ""): boolean =>
  LOOK_UP_PROGRAMS.has(programOf(word)) &&
  (programOf(word) !== "test" || /^(?:(?:\/usr)?\/bin\/)?test$/.test(word));

function takesValue(words: string[], at: number): boolean {
  const flag = words[at] ?? "";
  const programs = PROGRAMS_BY_VALUE_FLAG.get(flag);
  if (programs) return words.slice(0, at).some((word) => programs.test(word));
  // For pnpm, `-w` means the workspace's root.
  if (flag === "-w" && words.includes("pnpm")) return false;
  return FLAG_WITH_VALUE.test(flag) || TOOL_FLAG_WITH_VALUE.test(flag);
}

/**
 * Returns the index, from `at`, of the next word that is not a flag, a flag's value, a variable
 * assignment or a number.
 */
function nextOperand(words: string[], at: number): number {
  while (/^(?:[-+]|\w+=|[\d.]+[smh]?$)/.test(words[at] ?? "")) {
    at += takesValue(words, at) ? 2 : 1;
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
  if (next >= words.length || isLookUp(words[at])) return at;
  if (INTERPRETERS.test(program)) {
    if (words[next - 1] !== "-m") return at;
    return words[next] === "coverage" ? programIndex(words, next) : next;
  }
  if (WRAPPERS.has(program)) return programIndex(words, next);
  const container = CONTAINER_COMMAND.exec(words.slice(at).join(" "))?.[0];
  if (container) {
    // The first word after the verb is a flag, or the name of the service or image.
    const from = at + container.split(" ").length + 1;
    const inside = words.findIndex((word, index) =>
      index >= from && !words[index - 1]?.match(/^-[vwe]$/) &&
      (isKnownProgram(programOf(word)) || /^(?:\.\/|bin\/)[^:]+$|^ruff$/.test(word))
    );
    return inside < 0 ? at : programIndex(words, inside);
  }
  const dashesIndex = words.findIndex((word, index) =>
    index > at && (word === "--" || (program === "nix" && /^(?:-c|--command)$/.test(word)))
  );
  const inner = dashesIndex > 0 && words[dashesIndex + 1]
    ? dashesIndex + 1
    : nextOperand(words, next + 1);
  if (WRAPPING_VERBS.test(`${program} ${words[next]}`) && !/^(?:docker|kubectl)$/.test(program)) {
    const isTask = RUNS_TASK_OR_PROGRAM.test(program) && !isKnownProgram(words[inner] ?? "") &&
      /^[\w:-]+$/.test(words[inner] ?? "") && kindOfTask(words[inner] ?? "");
    return inner < words.length && !isTask ? programIndex(words, inner) : at;
  }
  const takesOperands = isKnownProgram(program) || HOUSEKEEPING.has(program);
  if (takesOperands || (SCRIPT_FILE.test(program) && kindOfScript(program))) return at;
  // An unknown program counts as a wrapper if it is given a known program: `with-env npm test`.
  const wrapped = [next, inner].find((index) =>
    isKnownProgram(words[index] ?? "") ||
    (index === at + 1 && /^(?:ls|grep|rg|find|cat|diff)$/.test(words[index] ?? ""))
  );
  return wrapped ? programIndex(words, wrapped) : at;
}

type JobName = Pick<Job, "key" | "end" | "check" | "script">;

/**
 * Names a job that runs the script file at `at`. The script's name gives the kind, as in
 * `bin/test core`, or else the next word does, as in `python manage.py test`.
 */
function nameScriptJob(words: string[], at: number, runner?: string): JobName {
  const path = words[at] ?? "";
  const key = [...runner ? [runner] : [], programOf(path)].join(" ");
  const script = INSTALLED_PROGRAM.test(path) ? undefined : path;
  const check = kindOfScript(path);
  const verb = words[at + 1] ?? "";
  const namesEnvironment = verb === "test" && takesEnvironment(programOf(path));
  const verbKind = namesEnvironment ? undefined : kindOfVerb(verb.replace("build_ext", "build"));
  const hasVerb = verbKind
    ? check !== "test"
    : !check && (!runner || programOf(path) === "artisan") && /^[a-z][\w:-]*$/i.test(verb);
  return hasVerb
    ? { key: `${key} ${verb.toLowerCase()}`, end: at + 2, check: verbKind, script }
    : { key, end: at + 1, check, script };
}

/** Names a job of an interpreter such as `python` or `node`, whose operands begin at `from`. */
function nameInterpreterJob(words: string[], from: number, program: string): JobName {
  const at = nextOperand(words, from);
  const flags = words.slice(from, at);
  const testFlag = flags.findIndex((flag) => /^(?:--test|-I(?:lib:)?test)$/.test(flag));
  if (testFlag >= 0) return { key: `${program} test`, end: from + testFlag + 1, check: "test" };
  const word = words[at] ?? "";
  if (flags.at(-1) === "--run") {
    return { key: `node ${word}`, end: at + 1, check: kindOfTask(word) };
  }
  const isFile = SCRIPT_FILE.test(word) || /^[\w.-]*\/[\w./-]+$|^artisan$/.test(word);
  if (!isFile) return { key: program, end: from };
  const name = nameScriptJob(words, at, program);
  // These flags check the script's syntax, and do not run the script.
  return flags.some((flag) => /^(?:-n|-l|--check)$/.test(flag))
    ? { ...name, check: undefined }
    : name;
}

/** Names a job of tox or nox, whose kind is that of the chosen environment: `tox -e lint`. */
function nameEnvironmentJob(words: string[], from: number, program: string): JobName {
  const chosen = / (?:-[es] ?|--(?:sessions?|envlist)[ =])(\S+)/.exec(words.join(" "))?.[1];
  const check = !chosen || /^py(?:py)?\d*(?:$|\W)/.test(chosen) ? "test" : kindOfTask(chosen);
  return { key: check === "test" ? program : `${program} ${chosen}`, end: from, check };
}

/**
 * Names a job of an installed program. The key is built from the program and then one verb at a
 * time. Flags and filler verbs are skipped, so both `npm --prefix app run test` and `npm test` get
 * the key `npm test`.
 */
function nameProgramJob(words: string[], from: number, program: string): JobName {
  let [key, end] = [program, from];
  const verbs: string[] = [];
  let takesVerb = !PROGRAMS_WITHOUT_VERBS.has(program) && !HOUSEKEEPING.has(program);
  while (takesVerb) {
    const at = nextOperand(words, end);
    const word = words[at] ?? "";
    if (SCRIPT_FILE.test(word) && /^(?:bun|deno)$/.test(key)) return nameScriptJob(words, at, key);
    if (!SCRIPT_FILE.test(word) && !/^:?[a-z][\w:-]*$/i.test(word)) break;
    end = at + 1;
    const isFiller = word === "clean"
      ? RUNS_SEVERAL_TASKS.test(key) && nextOperand(words, end) < words.length
      : /^(?:run|run-script|task)$/.test(word) && !/^(?:go|cargo|gh|docker|dotnet)\b/.test(key);
    if (isFiller) continue;
    if (word === "workspace" && key === "yarn") {
      end++;
      continue;
    }
    key += ` ${programOf(word)}`;
    if (!SCRIPT_FILE.test(word)) verbs.push(word);
    takesVerb = TAKES_SECOND_VERB.test(key) ||
      (TAKES_SECOND_VERB.test(key.replace(/ \S+$/, "")) && key.split(" ").length < 3);
  }
  while (RUNS_SEVERAL_TASKS.test(program) && /^:?[a-z][\w:-]*$/i.test(words[end] ?? "")) {
    verbs.push(words[end++] ?? "");
  }
  // Without `--build`, cmake only configures, and its operand is a folder.
  if (program === "cmake") {
    return { key, end, check: words.includes("--build") ? "build" : undefined };
  }
  if (TAKES_A_NAME.test(program) && verbs.length > 0) return { key, end };
  return {
    key,
    end,
    check: kindOfProgram(key, PROGRAMS_WITH_VERBS.has(program) ? verbs : undefined),
  };
}

function nameJob(words: string[], start: number, program: string): JobName {
  const word = words[start] ?? "";
  if (INTERPRETERS.test(program)) return nameInterpreterJob(words, start + 1, program);
  if (/^[tn]ox$/.test(program)) return nameEnvironmentJob(words, start + 1, program);
  if (program === "build" && words[start - 1] === "-m") {
    return { key: program, end: start + 1, check: "build" };
  }
  if (words[start - 1] === "-m" && /^(?:tests?|scripts|tools)(?:\.\w+)+$/.test(word)) {
    const script = `${word.replaceAll(".", "/")}.py`;
    const check = kindOfScript(script);
    if (check) return { key: program, end: start + 1, check, script };
  }
  const isScript = (SCRIPT_FILE.test(word) || /[/\\]/.test(word)) && !isKnownProgram(program) &&
    !INSTALLED_PROGRAM.test(word);
  return isScript ? nameScriptJob(words, start) : nameProgramJob(words, start + 1, program);
}

/** Returns the job that a step runs, or undefined if the step only reads. */
function jobOf(step: ShellStep): Job | undefined {
  const { words } = step;
  const start = programIndex(words);
  const program = programOf(words[start]).replace(/^(python|pip)[\d.]+$/, "$1")
    .replace(/(?<=.)@.*/, "");
  if (
    !program || isLookUp(words[start]) || words.some((word) => /^--(?:help|version)$/.test(word))
  ) {
    return undefined;
  }
  const name = nameJob(words, start, program);
  const { key } = name;
  const isReadOnly = PROGRAMS_WITH_VERBS.has(program) &&
    READ_ONLY_VERBS.has(key.split(" ").slice(1).at(-1) ?? "") &&
    !/^(?:go get|(?:npm|pnpm|yarn|bun|make|just|mise) (?:watch|doc|checks))$/.test(key);
  const isApiRead = key.startsWith("gh api") &&
    !words.some((word) => /^(?:-[XfF]|--(?:method|field|raw|input))/.test(word));
  return isReadOnly || isApiRead ? undefined : { step, start, ...name };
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
