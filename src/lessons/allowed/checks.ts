/**
 * Decides whether a check may be shown. Its setup steps, wrappers and further goals must be listed.
 * Its own name, flags and settings are the project's, and pass unless they admit to a side effect.
 */
import { kindOfTask } from "../../text/commands/check_kinds.ts";
import { FLAG_WITH_VALUE, programOf } from "../../text/commands/commands.ts";
import { readCommandLine } from "../../text/commands/shell.ts";
import { isPreparationName } from "./build_names.ts";
import { hasSideEffectWord, oneOf, wordsOfName } from "./names.ts";
import { isOrdinaryVariable, namesSharedEnvironment } from "./variables.ts";
import { commandParts } from "./wrappers.ts";

/** Programs that run every goal that they are given, as in `make build deploy`. */
const RUNS_SEVERAL_GOALS = oneOf(`
  g?make mvnw? gradlew? rake rails just task mise sbt ninja ant turbo xcodebuild invoke mage gulp
  grunt lein run-[sp] npm-run-all`);
const TAKES_VALUE = /^(?:-[PT]|--(?:tests|projects|name|seed|concurrency)|-[a-z]{4,}[\w-]*)$/;
/** Flags whose value is a goal or a list of goals, as in `cmake --build . --target install`. */
const GOAL_FLAGS: [program: RegExp, flag: RegExp][] = [
  [/^cmake$/, /^(?:-t|--target)$/],
  [/^[tn]ox$/, /^(?:-[es]|--sessions?)$/],
  [/^nx$/, /^(?:-t|--targets?)$/],
];
const NEUTRAL_GOALS = oneOf(
  `run clean all cleanTest cov(?:erage)? jacoco\\w*(?::report)? py\\w*\\d[\\w.-]* py`,
);

/** Flags that have a word of a side effect, and have none. */
const HARMLESS_FLAGS =
  /^--?(?:skip-?lib-?check|skip-nx-cache|force-?(?:exit|colou?rs?|exclu\w+)|(?:no-watch|watch(?:All)?=false)|disable-(?:(?:pytest-)?warnings|socket)|[\w.-]*seed|(?:force-)?rm|report-unused-[\w-]+|ignore-(?:path|pattern|unknown|missing-imports))(?:=|$)/i;
/** A value that switches its flag off, as in `--record-mode=none`. */
const OFF = /^(?:none|false|never)$/;
/** Flags that leave the named files or rules out of a check. */
const EXCLUDING_FLAGS =
  /(?<= )--(?:(?:extend-)?ignore|ignore-glob|(?:test|module|coverage)PathIgnorePatterns)(?=[ =])/g;
/** Flags with which a build leaves its tests or other checks out. */
const SKIPS_CHECKS =
  / (?:-D(?:skip(?:Tests|ITs)|maven\.test\.skip)(?:=true)?|(?:-x|--exclude-task) [\w:]*(?:[tT]est|check|lint)\w*)(?= |$)/g;
/** Flags that weaken a check, and have no word of a side effect. */
const WEAKENING_FLAGS =
  /^--?(?:no-?(?:verify|check|lint|strict|hooks|sandbox)$|deselect|exit-zero|cap-lints|pass-?with-?no-?tests|allow-(?:dirty|staged)|exclude-task|fail-never|global|break-system|legacy-peer)/i;
/** Short flags that update snapshots, leave a task out or ignore failures. */
const WEAKENING_SHORT_FLAGS = /^(?:(?!python|unittest)\S+ -u|gradlew? -x|g?make -i|mvnw? -fn)$/;

function isOrdinaryFlag(program: string, flag: string, nextWord = ""): boolean {
  const [name = "", value = nextWord] = flag.replace(/^-[DP](?=\w{2})/, "").split("=");
  const isSwitchedOff = /record|update/i.test(name) &&
    (OFF.test(value) || name.startsWith("--no-"));
  if (HARMLESS_FLAGS.test(flag) || isSwitchedOff) return true;
  return !hasSideEffectWord(name) && !wordsOfName(name).includes("ignore") &&
    !WEAKENING_FLAGS.test(name) && !WEAKENING_SHORT_FLAGS.test(`${program} ${flag}`);
}

/** Returns whether a goal is a check, a build, or harmless beside them. */
function isOrdinaryGoal(program: string, goal: string): boolean {
  if (/^\w+=/.test(goal)) return isOrdinaryVariable(goal);
  const isKnown = !!kindOfTask(goal) || isPreparationName(goal) || NEUTRAL_GOALS.test(goal) ||
    // Maven installs into its local cache. Make installs into the system.
    (goal === "install" && program.startsWith("mvn"));
  return isKnown && !hasSideEffectWord(goal);
}

/** Returns the goals and settings that a command names, if its program can be given several. */
function goalsOf(program: string, args: string[]): string[] {
  const goalFlag = GOAL_FLAGS.find(([programs]) => programs.test(program))?.[1];
  if (goalFlag) {
    const words = args.flatMap((word) => word.split(/[=,]/));
    const from = words.findIndex((word) => goalFlag.test(word)) + 1;
    const until = words.findIndex((word, index) => index >= from && word.startsWith("-"));
    return from > 0 ? words.slice(from, until < 0 ? undefined : until) : [];
  }
  if (!RUNS_SEVERAL_GOALS.test(program) && `${program} ${args[0]}` !== "mix do") return [];
  return args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).filter(
    (word, index) => {
      const previous = args[index - 1] ?? "";
      return !/^-|^\d+$|^[^=]*\//.test(word) && !FLAG_WITH_VALUE.test(previous) &&
        !TAKES_VALUE.test(previous);
    },
  );
}

/**
 * Returns whether a check only checks: it updates no snapshot, skips nothing, publishes nothing,
 * and has no second goal of another kind.
 */
export function isOrdinaryCheck(command: string): boolean {
  const parts = commandParts(command);
  const job = readCommandLine(command).jobs.at(-1);
  if (!parts || !job?.check || !parts.variables.every(isOrdinaryVariable)) return false;
  const [path, ...args] = parts.core;
  const program = programOf(path);
  const isFlag = (word = ""): boolean => /^-|^\/\w+:/.test(word);
  // A test's name may be any word. A script's or a build's bare operand is more likely a verb.
  const verbs = job.script || job.check === "build"
    ? args.filter((word, index) => /^\w[\w:-]*$/.test(word) && !isFlag(args[index - 1]))
    : [];
  const settings = args.filter((word, index) => isFlag(word) || isFlag(args[index - 1]));
  return ![program, job.key, ...verbs].some(hasSideEffectWord) &&
    args.every((word, index) => !isFlag(word) || isOrdinaryFlag(program, word, args[index + 1])) &&
    (job.check === "build" || ![job.key, ...settings].some(namesSharedEnvironment)) &&
    goalsOf(program, args).every((goal) => isOrdinaryGoal(program, goal));
}

/** Whether a command leaves a named part out, as `pytest --ignore=e2e` and `mvn -DskipTests` do. */
export const leavesPartOut = (command: string): boolean =>
  command.search(EXCLUDING_FLAGS) >= 0 || command.search(SKIPS_CHECKS) >= 0;

/**
 * Returns whether a check may be shown as a working command. Unlike a repair, a working command may
 * exclude files or rules, and a build may leave the tests out.
 */
export function isWorkingCheck(command: string): boolean {
  const isBuild = readCommandLine(command).jobs.at(-1)?.check === "build";
  const rest = isBuild ? command.replace(SKIPS_CHECKS, "") : command;
  // `--exclude` is an ordinary flag, and the flag's value is still judged.
  return isOrdinaryCheck(rest.replace(EXCLUDING_FLAGS, "--exclude"));
}
