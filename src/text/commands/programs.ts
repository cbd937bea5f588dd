/** Finds the program that a shell step really runs, past its wrappers and their flags. */
import { CHECK_TOOLS, kindOfScript, kindOfTask, setOf } from "./check_kinds.ts";
import { LOOK_UP_CMDLET } from "./powershell/cmdlets.ts";

/** Programs that never count as a job: they read, print, or manage the shell and its processes. */
export const LOOK_UP_PROGRAMS = setOf(
  `ls ll tree find fd grep egrep fgrep rg ag ack cat bat head tail less more wc stat file du df which
  where whereis type command whoami pwd test [ diff cmp comm sed awk cut sort uniq tr jq yq xargs
  echo printf true false : date printenv basename dirname realpath readlink ps pgrep lsof ss netstat
  nl column xxd od strings md5sum shasum sha256sum tee cd pushd popd export set unset source . sleep
  base64 wait exit read pkill kill killall continue break local dir get-childitem get-content select-string
  findstr`,
);
/** File and git housekeeping. These count as jobs only in a line that has no other job. */
export const HOUSEKEEPING = setOf(
  `mkdir rm rmdir cp mv touch chmod ln git-add git-stash git-fetch git-checkout
  new-item copy-item move-item rename-item remove-item set-content add-content`,
);

/**
 * Programs that take verbs. Their next word is a verb, so they are never guessed to be wrappers.
 */
export const PROGRAMS_WITH_VERBS = setOf(
  `git gh glab npm pnpm yarn bun deno go cargo make just task mise uv poetry pip pip3 mvn mvnw gradle
  gradlew dotnet docker podman kubectl helm terraform bundle rake rails composer mix swift flutter
  dart bazel cmake turbo nx brew apt apt-get aws gcloud az zig stack cabal sbt
  hatch pdm pipenv pixi rye poe invoke meson ninja bazelisk ant lein xcodebuild lerna gulp grunt mage`,
);
/** Programs whose operands are not verbs. */
export const PROGRAMS_WITHOUT_VERBS = setOf(
  `${[...CHECK_TOOLS.keys()].join(" ")} tox nox curl wget ssh`,
);
/** Programs whose `run` takes either a task of the project or another program. */
const RUNS_TASK_OR_PROGRAM = /^(?:hatch|pdm|pipenv|pixi|rye)$/;
export const SCRIPT_FILE = /^[\w@./\\:-]+\.(?:[cm]?[jt]s|py|sh|bash|rb|pl|php|ps1)$/;
export const INTERPRETERS =
  /^(?:python[\d.]*|py|node|tsx|ts-node|ruby|perl|php|(?:ba|z)?sh|pwsh|powershell)$/;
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
  ["-ExecutionPolicy", /pwsh|powershell/i],
  ["-x", /gradle/],
  ["-n", /^(?:conda|(?:micro)?mamba)$/],
  ["-e", /^(?:hatch|pixi)$/],
]);

/** Returns a program's name in lower case, without its folder and its Windows extension. */
export const programOf = (word = ""): string =>
  word.replace(/^.*[/\\]/, "").replace(/\.(?:exe|cmd|bat)$/i, "").toLowerCase();
export const isKnownProgram = (program: string): boolean =>
  PROGRAMS_WITH_VERBS.has(program) || PROGRAMS_WITHOUT_VERBS.has(program) ||
  INTERPRETERS.test(program);
/** Whether a word names a program that only reads. A project's own `bin/test` is not one. */
export const isLookUp = (word = ""): boolean =>
  LOOK_UP_PROGRAMS.has(programOf(word))
    ? programOf(word) !== "test" || /^(?:(?:\/usr)?\/bin\/)?test$/.test(word)
    : /^[A-Z]/.test(word) && LOOK_UP_CMDLET.test(word);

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
export function nextOperand(words: string[], at: number): number {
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
