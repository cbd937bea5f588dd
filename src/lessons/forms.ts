/** A command as it could be run again: with its folder and wrappers, and without one-off arguments. */
import { isAbsolute, join, relative } from "pathe";
import { type CheckKind, type Job, readCommandLine } from "../text/commands/commands.ts";
import type { Step } from "../text/commands/shell.ts";

export interface Form {
  /** Its program and verbs, such as `npm test`. */
  key: string;
  check?: CheckKind;
  /** The words up to its last verb: `cd api &&`, variables, wrappers, program, verbs. */
  base: string[];
  /** The words after those. */
  options: string[];
  /** Set when it was given files or test names. Those are left out of `options`. */
  narrowed?: "paths" | "names";
}

/** Where a line was run: the top of its work tree, and the folder below that. */
export interface Place {
  top?: string;
  folder?: string;
}

const LONGEST_FORM = 200;
const PREPARES = /^(?:export \w+=|(?:source|\.) \S+$|nvm use|(?:conda|mamba|micromamba) activate)/;
const INCIDENTAL = /^(?:g?timeout (?:-\S+ )*[\d.]+[smh]? |time |nohup |nice )/;
/** Options that pick single tests, and those that only change how much is printed. */
const SELECTS =
  /^(?:--?(?:run|k|t|g|grep|tests?|test-?(?:name|path)-?patterns?|match|spec|example|only-testing)|-Dtest)(?==|$)/i;
const CHATTY = /^(?:-v+|--verbose|--no-colou?r|--tb=\w+|--nocapture)$/;
const WHOLE_TREE = /^(?:\.\/?|[./]\/\.\.\.|(?:\.\/)?(?:src|lib|tests?|spec|app)\/?)$/;
const HAS_PATH_VALUE =
  /^(?:-[cp]|--(?:config|project|manifest-path|settings|env-file|rootdir|build|test-dir)|--\w+-config)$/;

const isPath = (word: string): boolean => /[/*]|::|\.[a-z]\w{0,5}["']?$/.test(word);

function optionsOf({ step, end, check, key }: Job): Pick<Form, "options" | "narrowed"> {
  const given = step.written.slice(end);
  if (!check) return { options: given };
  const options: string[] = [];
  let narrowed: Form["narrowed"];
  for (let at = 0; at < given.length; at++) {
    const [before = "", word = ""] = [given[at - 1], given[at]];
    const followsFlag = /^--?\w[^=]*$/.test(before) && !CHATTY.test(before) &&
      !/^-[qx]+$/.test(before);
    if (check === "test" && (SELECTS.test(word) || /^--filter/.test(word))) {
      const isSwitch = word === "--run" || word === "--test";
      if (isSwitch) options.push(word);
      else narrowed ??= "names";
      if (!word.includes("=") && !isSwitch) at++;
    } else if (CHATTY.test(word)) continue;
    else if (word.startsWith("-") || WHOLE_TREE.test(word)) options.push(word);
    else if (isPath(word) && !HAS_PATH_VALUE.test(before)) narrowed = "paths";
    else if (check === "test" && (!followsFlag || before === "--run") && !isVerbOf(key, word)) {
      narrowed ??= "names";
    } else options.push(word);
  }
  if (options.at(-1) === "--") options.pop();
  return { options, narrowed };
}

const isVerbOf = (key: string, word: string): boolean =>
  /^(?:run|discover|\w+=.*)$/.test(word) || /^(?:make|just|mvnw?|gradlew?) /.test(key);

/** The folder after a `cd`, or undefined if it is not known to be in the project. */
function moved(folder: string | undefined, { words }: Step, top?: string): string | undefined {
  const to = words[1] ?? "~";
  const next = isAbsolute(to) ? top && (relative(top, to) || ".") : folder && join(folder, to);
  return next && !/^(?:\.\.|\/)/.test(next) && !/^[-~]|[$`]/.test(to)
    ? next.replace(/(?<=.)\/$/, "")
    : undefined;
}

function formOf(job: Job, folder: string, prepared: string[], top?: string): Form | undefined {
  const { step, key, check, end } = job;
  const here = top && join(top, folder);
  const local = (word: string): string => here ? word.replace(`${here}/`, "./") : word;
  const head = step.written.slice(0, end);
  const skipped = INCIDENTAL.exec(`${head.join(" ")} `)?.[0].trim().split(" ").length ?? 0;
  const { options, narrowed } = optionsOf({
    ...job,
    step: { ...step, written: step.written.map(local) },
  });
  const cd = folder === "."
    ? []
    : ["cd", /^[\w@+./-]+$/.test(folder) ? folder : `'${folder}'`, "&&"];
  const base = [...cd, ...prepared, ...step.variables, ...head.slice(skipped)].map(local);
  const form = { key, check, base, options: options.map(local), narrowed };
  const text = commandOf(form);
  // What it was given cannot be told again, or was made for that one session.
  const isOneOff = step.input !== undefined || folder.includes("'") ||
    /\n|`|\$(?!\{?(?:PATH|HOME|PWD|PYTHONPATH)\b)|REDACTED|(?:^|[ =])\/(?:private\/)?(?:tmp|var)\//
      .test(text);
  return isOneOff || text.length > LONGEST_FORM ? undefined : form;
}

/** One for each job of a line, in order: undefined for a job that could not be run again. */
export function formsOf(line: string, { top, folder: from = "." }: Place): (Form | undefined)[] {
  const { steps, jobs } = readCommandLine(line);
  const forms: (Form | undefined)[] = [];
  const prepared: string[] = [];
  let folder = /^(?:\.\.|[/~]|\w:)/.test(from) ? undefined : from;
  for (const step of steps) {
    const job = jobs.find((job) => job.step === step);
    if (/^(?:cd|pushd)$/.test(step.words[0] ?? "")) folder = moved(folder, step, top);
    else if (PREPARES.test(step.words.join(" "))) prepared.push(...step.written, "&&");
    else if (job) {
      forms.push(folder && !step.nested ? formOf(job, folder, prepared, top) : undefined);
    }
  }
  return forms;
}

export function commandOf({ base, options, narrowed }: Omit<Form, "key">): string {
  return [...base, ...options, ...narrowed === "paths" ? ["<path>"] : []].join(" ");
}
