/** Names a job by its program and verbs, and tells which kind of check the job runs. */
import {
  type CheckKind,
  kindOfProgram,
  kindOfScript,
  kindOfTask,
  kindOfVerb,
  takesEnvironment,
} from "./check_kinds.ts";
import {
  HOUSEKEEPING,
  INTERPRETERS,
  isKnownProgram,
  nextOperand,
  programOf,
  PROGRAMS_WITH_VERBS,
  PROGRAMS_WITHOUT_VERBS,
  SCRIPT_FILE,
} from "./programs.ts";

export interface JobName {
  /** The program and its verbs, such as `npm test`. It is the same however the job is invoked. */
  key: string;
  /** The index after the last verb. */
  end: number;
  /** The kind of check that the job runs, if any. */
  check?: CheckKind;
  /** The script file that the job runs, as written, if the job is not an installed program. */
  script?: string;
}

/** Programs whose operand names a database, a file or a class, which may well be called `test`. */
const TAKES_A_NAME =
  /^(?:psql|mysql\w*|mongo\w*|sqlite3|\w+db|code|open|man|zip|unzip|tar|gcc|g\+\+|cc|clang|rustc|javac?|kotlinc?|groovy|lua|mono|sphinx-\w+)$/;
/** Programs that run every task that they are given, as in `mvn clean compile test`. */
const RUNS_SEVERAL_TASKS = /^(?:make|mvnw?|gradlew?|rake|sbt|ninja|ant|xcodebuild|turbo)$/;
/** Folders into which programs are installed. A program there is not a script of the project. */
const INSTALLED_PROGRAM =
  /^(?:\/usr|\/bin|~|\$\{?HOME)|(?:^|\/)(?:node_modules|vendor|\.?v?env[\w.-]*|\.tox)\//;
/** Commands that are followed by a second verb, as in `gh pr create` or `docker compose up`. */
const TAKES_SECOND_VERB =
  /^(?:gh|glab|aws|gcloud|az|docker compose|go mod|cargo (?:xtask|make)|git (?:stash|worktree)|uv pip)$/;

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

/** Names the job of the program at `start`. */
export function nameJob(words: string[], start: number, program: string): JobName {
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
