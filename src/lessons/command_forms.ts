/**
 * Normalises a shell command into a form that can be run again: with its folder and wrappers, and
 * without one-off arguments.
 *
 * For example, `timeout 60 pytest -v tests/test_a.py` run in `api/` becomes `cd api && pytest
 * <path>`.
 */
import { isAbsolute, join, relative } from "pathe";
import { type CheckKind, type Job, readCommandLine } from "../text/commands/commands.ts";
import { branchSwitchedTo } from "../text/commands/outcome.ts";
import type { ShellStep } from "../text/commands/shell.ts";

export interface CommandForm {
  /** The program and its subcommands, such as `npm test`. */
  key: string;
  check?: CheckKind;
  /**
   * The words up to the last subcommand: `cd api &&`, variables, wrappers, program, subcommands.
   */
  base: string[];
  /** The words after `base`. */
  options: string[];
  /**
   * Set when the command was limited to certain files or test names, which are omitted from
   * `options`.
   */
  limitedTo?: "paths" | "names";
}

/** Where a shell line ran: the top of the work tree, and the working folder relative to the top. */
export interface CommandLocation {
  top?: string;
  folder?: string;
}

const MAX_FORM_CHARS = 200;
/**
 * Steps that set up the shell for later commands, such as `export X=1` or `source
 * .venv/bin/activate`.
 */
const SHELL_SETUP =
  /^(?:export \w+=|(?:source|\.) \S+$|nvm use|(?:conda|mamba|micromamba) activate)/;
/** Wrappers that do not affect what a command does, such as `timeout 60`. */
const IGNORED_WRAPPERS = /^(?:g?timeout (?:-\S+ )*[\d.]+[smh]? |time |nohup |nice )/;
/** Options that select individual tests, such as `-k` or `--grep`. */
const TEST_SELECTORS =
  /^(?:--?(?:run|k|t|g|grep|tests?|test-?(?:name|path)-?patterns?|match|spec|example|only-testing)|-Dtest)(?==|$)/i;
/** Options that only change what is printed. */
const OUTPUT_OPTIONS = /^(?:-v+|--verbose|--no-colou?r|--tb=\w+|--nocapture)$/;
/** Path arguments that mean the whole project, such as `.`, `./...` or `src/`. */
const WHOLE_TREE = /^(?:\.\/?|[./]\/\.\.\.|(?:\.\/)?(?:src|lib|tests?|spec|app)\/?)$/;
const HAS_PATH_VALUE =
  /^(?:-[cp]|--(?:config|project|manifest-path|settings|env-file|rootdir|build|test-dir)|--\w+-config)$/;

const isPath = (word: string): boolean => /[/*]|::|\.[a-z]\w{0,5}["']?$/.test(word);

/**
 * Returns a command's options. For a check, drops verbosity options and arguments that select files
 * or tests.
 */
function optionsOf({ step, end, check, key }: Job): Pick<CommandForm, "options" | "limitedTo"> {
  const args = step.rawWords.slice(end);
  if (!check) return { options: args };
  const options: string[] = [];
  let limitedTo: CommandForm["limitedTo"];
  for (let index = 0; index < args.length; index++) {
    const [previous = "", word = ""] = [args[index - 1], args[index]];
    const followsFlag = /^--?\w[^=]*$/.test(previous) && !OUTPUT_OPTIONS.test(previous) &&
      !/^-[qx]+$/.test(previous);
    if (check === "test" && (TEST_SELECTORS.test(word) || /^--filter/.test(word))) {
      const isSwitch = word === "--run" || word === "--test";
      if (isSwitch) options.push(word);
      else limitedTo ??= "names";
      if (!word.includes("=") && !isSwitch) index++;
    } else if (OUTPUT_OPTIONS.test(word)) continue;
    else if (word.startsWith("-") || WHOLE_TREE.test(word)) options.push(word);
    else if (isPath(word) && !HAS_PATH_VALUE.test(previous)) limitedTo = "paths";
    else if (
      check === "test" && (!followsFlag || previous === "--run") && !isSubcommandOrTarget(key, word)
    ) {
      limitedTo ??= "names";
    } else options.push(word);
  }
  if (options.at(-1) === "--") options.pop();
  return { options, limitedTo };
}

/**
 * Returns whether a bare word is a subcommand, a setting or a build target, and so is not a test
 * name.
 */
const isSubcommandOrTarget = (key: string, word: string): boolean =>
  /^(?:run|discover|\w+=.*)$/.test(word) || /^(?:make|just|mvnw?|gradlew?) /.test(key);

/**
 * Returns the folder after a `cd`, or undefined if the folder is not known to be in the project.
 */
function folderAfterCd(
  folder: string | undefined,
  { words }: ShellStep,
  top?: string,
): string | undefined {
  const to = words[1] ?? "~";
  const next = isAbsolute(to) ? top && (relative(top, to) || ".") : folder && join(folder, to);
  return next && !/^(?:\.\.|\/)/.test(next) && !/^[-~]|[$`]/.test(to)
    ? next.replace(/(?<=.)\/$/, "")
    : undefined;
}

function formOf(
  job: Job,
  folder: string,
  setupWords: string[],
  top?: string,
): CommandForm | undefined {
  const { step, key, check, end } = job;
  const workingDir = top && join(top, folder);
  const relativise = (word: string): string =>
    workingDir ? word.replace(`${workingDir}/`, "./") : word;
  const head = step.rawWords.slice(0, end);
  const wrapperWords = IGNORED_WRAPPERS.exec(`${head.join(" ")} `)?.[0].trim().split(" ").length ??
    0;
  const { options, limitedTo } = optionsOf({
    ...job,
    step: { ...step, rawWords: step.rawWords.map(relativise) },
  });
  const cd = folder === "."
    ? []
    : ["cd", /^[\w@+./-]+$/.test(folder) ? folder : `'${folder}'`, "&&"];
  const base = [...cd, ...setupWords, ...step.variables, ...head.slice(wrapperWords)].map(
    relativise,
  );
  const form = { key, check, base, options: options.map(relativise), limitedTo };
  const text = commandOf(form);
  // The command cannot be repeated if it depends on stdin, variables, substitutions, secrets or
  // temporary files.
  const isOneOff = step.input !== undefined || folder.includes("'") ||
    /\n|`|\$(?!\{?(?:PATH|HOME|PWD|PYTHONPATH)\b)|REDACTED|(?:^|[ =])\/(?:private\/)?(?:tmp|var)\//
      .test(text);
  return isOneOff || text.length > MAX_FORM_CHARS ? undefined : form;
}

/**
 * Returns a form for each job of a shell line, in order, with undefined for a job that cannot be
 * run again.
 */
export function formsOf(
  line: string,
  { top, folder: startFolder = "." }: CommandLocation,
): (CommandForm | undefined)[] {
  const { steps, jobs } = readCommandLine(line);
  const forms: (CommandForm | undefined)[] = [];
  const setupWords: string[] = [];
  let folder = /^(?:\.\.|[/~]|\w:)/.test(startFolder) ? undefined : startFolder;
  for (const step of steps) {
    const job = jobs.find((job) => job.step === step);
    if (/^(?:cd|pushd)$/.test(step.words[0] ?? "")) folder = folderAfterCd(folder, step, top);
    else if (SHELL_SETUP.test(step.words.join(" "))) setupWords.push(...step.rawWords, "&&");
    else if (job) {
      forms.push(folder && !step.isNested ? formOf(job, folder, setupWords, top) : undefined);
    }
  }
  return forms;
}

/** Returns the branch that a line switches to before its last job, as `branchSwitchedTo` does. */
export function branchOfLastJob(line: string): string | undefined {
  if (!/\b(?:switch|checkout)\b/.test(line)) return undefined;
  const { steps, jobs, ...rest } = readCommandLine(line);
  const lastJob = jobs.findLast(({ step }) => !/^(?:git|gh)$/.test(step.words[0] ?? ""));
  const before = steps.slice(0, steps.findIndex((step) => step === lastJob?.step));
  return branchSwitchedTo({ ...rest, jobs, steps: before });
}

export function commandOf({ base, options, limitedTo }: Omit<CommandForm, "key">): string {
  return [...base, ...options, ...limitedTo === "paths" ? ["<path>"] : []].join(" ");
}
