/**
 * Turns a step of a shell line into a command that can be run again from the top of the work tree:
 * whole, or not at all.
 *
 * For example, `timeout 60 pytest -q /work/shop/api/test_a.py 2>&1 | tail` run in `api/` becomes
 * `cd api && pytest -q ./test_a.py`. Only the time limit and the handling of the output are lost.
 */
import { relative } from "pathe";
import {
  type CheckKind,
  CONTAINER_COMMAND,
  type Job,
  readCommandLine,
} from "../text/commands/commands.ts";
import { branchSwitchedTo } from "../text/commands/outcome.ts";
import type { FileRedirect } from "../text/commands/shell.ts";
import { cdWords } from "./command_folder.ts";
import { selectionOf } from "./selectors.ts";
import {
  type CommandLocation,
  isSetup,
  pathInProject,
  type ShellState,
  withShellStates,
} from "./shell_state.ts";

export type { CommandLocation };

export interface CommandForm {
  /** The program and its subcommands, such as `npm test`. */
  key: string;
  check?: CheckKind;
  /**
   * The words up to the last subcommand: `cd api &&`, variables, wrappers, program, subcommands.
   */
  base: string[];
  /** All the words after `base`. A redirection such as `< schema.sql` is one word. */
  options: string[];
  /** Set when a check was limited to certain files or test names. */
  limitedTo?: "paths" | "names";
  /** The options without those limits, if the command is certainly valid without them. */
  unlimitedOptions?: string[];
  /** The script that the command runs, relative to the top of the work tree. */
  script?: string;
  /**
   * The files and folders that the command needs: relative to the top of the work tree, or absolute
   * if they are elsewhere on the machine.
   */
  paths?: string[];
  /** The other operands, as paths. Each may be a folder, or a name such as a test's. */
  possiblePaths?: string[];
}

const MAX_FORM_CHARS = 300;
/** Wrappers that do not affect what a command does, such as `timeout 60`. */
const IGNORED_WRAPPERS = /^(?:g?timeout (?:-\S+ )*[\d.]+[smh]? (?!\d)|time |nohup |nice )+(?!-)/;
/** Runners that run all the tests when they are given no selector. */
const RUNS_ALL_BY_DEFAULT =
  /^(?:pytest|jest|rspec|phpunit|pest|(?:npm|pnpm|yarn|bun|deno|cargo|mvnw?|gradlew?|dotnet|mix|swift|rails) test)$/;
const TEMPORARY_PATH = /(?:^|[ =:'"])\/(?:private\/)?(?:tmp|var\/(?:tmp|folders))\b/;
/**
 * Text that cannot be run again: several lines, substitutions, the session's variables, redacted or
 * truncated text, spacing that a brief would change, a user's home folder, and a container's id.
 */
const UNREPEATABLE =
  /[\n\t`…]| {2}|[<>]\(|\$(?!\{?(?:PATH|HOME|PWD|PYTHONPATH)\b|['"])|redacted|(?:^|[ =:'"])(?:\/(?:home|Users|root)\/|[a-z]:[\\/]\w)|\bexec (?:-\w+ )*[\da-f]{12}/i;
/** Matches an absolute path in a word, but not a URL, a Bazel label or an MSBuild switch. */
const ABSOLUTE_PATH = /(?<=^|[=:'"])\/(?!usr\/bin\/|bin\/|dev\/)[\w.@+-]+\/[^:'"]*/g;
/** Flags whose value is a file that the command writes, or a pattern. */
const VALUE_NEED_NOT_EXIST =
  /^(?:-[okt]|--?(?:out|junit|log|report|cover|cache|ignore|exclude|filter|grep|run|tag|settings)[\w-]*)$/i;
const SOURCE_FILE =
  /\w\.(?:[cm]?[jt]sx?|py|rb|go|rs|php|exs|sh|sql|json|ya?ml|toml|ini|cfg|\w+proj|sln)$/;

/** Whether a redirection only discards the command's output, or keeps the output for reading. */
const isOutputOnly = ({ operator, file }: FileRedirect, check?: CheckKind): boolean =>
  !operator.includes("<") &&
  (/^[2&]/.test(operator) || /^\/dev\/|\.(?:log|out)$/.test(file) || TEMPORARY_PATH.test(file) ||
    (check === "test" && file.startsWith("$")));

/** Rewrites the work tree's absolute path in a word as a path from `folder`. */
function withRelativePaths(word: string, top: string | undefined, folder: string): string {
  const portable = word.replaceAll("$(pwd)", () => "$PWD");
  if (!top || !portable.includes(top)) return portable;
  const escapedTop = top.replace(/[^\w/]/g, "\\$&");
  const paths = new RegExp(`(?<=^|[=:'" ])${escapedTop}(/[^:'"]*)?(?=$|[:'"])`, "g");
  return portable.replace(paths, (_, inside = "/") => {
    const path = relative(`/top/${folder}`, `/top${inside}`);
    return !path ? "." : path.startsWith("..") ? path : `./${path}`;
  });
}

/**
 * Returns the words of the setup steps, to be run in `folder`. Returns undefined if a step ran in
 * another folder and may depend on that folder. A sourced file is found from the new folder:
 * `source .venv/bin/activate && cd api` becomes `cd api && source ../.venv/bin/activate`.
 */
function setupWordsOf({ setup }: ShellState, folder: string, top?: string): string[] | undefined {
  const words: string[] = [];
  for (const { step: { rawWords }, folder: setupFolder } of setup) {
    const [program = "", file = "", ...rest] = rawWords;
    const isMoved = setupFolder !== folder;
    if (isMoved && /^(?:source|\.)$/.test(program) && /^[\w.][\w./-]*$/.test(file)) {
      const path = pathInProject(file, { top, folder: setupFolder });
      if (!path) return undefined;
      const moved = relative(`/top/${folder}`, `/top/${path}`);
      words.push(program, moved.includes("/") ? moved : `./${moved}`, ...rest, "&&");
    } else if (isMoved && /PWD|pwd|[nf][vn]m use$/.test(rawWords.join(" "))) return undefined;
    else words.push(...rawWords, "&&");
  }
  return words;
}

/** Tells whether the word at `index` is a path that the job needs, may be a path, or is neither. */
function roleOf(
  { step: { words }, start, end, script, check }: Job,
  index: number,
  path: string,
): "needed" | "possible" | undefined {
  const previous = words[index - 1] ?? "";
  if (path === script || (index <= start && /^[\w.-]+\/[\w./-]+$/.test(path))) return "needed";
  const isOperand = index >= end || /^(?:-C|--(?:prefix|cwd|dir))$/.test(previous);
  const isPlain = /^[\w./][\w ./@+-]*$/.test(path) &&
    !/^\/\/|^\d+$|^\w+\.(?:com|org|io|dev)\//.test(path);
  if (!isOperand || !isPlain || VALUE_NEED_NOT_EXIST.test(previous)) return undefined;
  // A build's operand may be a folder that the build creates, and a flag's value may be a git ref.
  const isFolder = check !== "build" && path.includes("/") && !/^--\w/.test(previous);
  return isFolder || SOURCE_FILE.test(path) ? "needed" : "possible";
}

/**
 * Returns the paths that a job names, or undefined if one is a relative path that leaves the
 * project. Paths inside a container are not the checkout's, and are left out.
 */
function pathsOf(
  job: Job,
  location: CommandLocation,
): Pick<CommandForm, "script" | "paths" | "possiblePaths"> | undefined {
  const { step: { words, redirects }, script } = job;
  const needed = redirects.flatMap(({ operator, file }) => operator === "<" ? file : []);
  const possible: string[] = [];
  const isInContainer = CONTAINER_COMMAND.test(words.join(" "));
  for (const [index, word] of isInContainer ? [] : words.entries()) {
    // Drop a test's name or line number, and the `/...` of a Go package pattern.
    const path = word.replace(/::.*|:\d+$|\/?\.\.\.$/, "");
    const role = roleOf(job, index, path);
    if (role) (role === "needed" ? needed : possible).push(path);
  }
  const resolve = (path: string): string[] => [pathInProject(path, location) ?? []].flat();
  if ([...needed, ...possible].some((path) => path.startsWith("..") && !resolve(path)[0])) {
    return undefined;
  }
  return {
    script: script && !isInContainer ? resolve(script)[0] : undefined,
    paths: [location.folder ?? ".", ...needed.flatMap(resolve)].filter((path) => path !== "."),
    possiblePaths: possible.flatMap(resolve).filter((path) => path !== "."),
  };
}

function formOf(job: Job, state: ShellState, top?: string): CommandForm | undefined {
  const { step, key, check, end } = job;
  const { folder } = state;
  if (!folder || folder.includes("'") || step.isNested || step.input !== undefined) {
    return undefined;
  }
  const setupWords = setupWordsOf(state, folder, top);
  const files = pathsOf(job, { top, folder });
  if (!setupWords || !files) return undefined;
  const portable = (word: string): string => withRelativePaths(word, top, folder);
  const words = step.rawWords.map(portable);
  const ignored = IGNORED_WRAPPERS.exec(words.join(" "))?.[0].trim().split(" ").length ?? 0;
  const redirects = step.redirects.filter((redirect) => !isOutputOnly(redirect, check))
    .map(({ operator, rawFile }) => `${operator} ${portable(rawFile)}`);
  const base = [
    ...cdWords(folder),
    ...[...setupWords, ...step.variables].map(portable),
    ...words.slice(ignored, end),
  ];
  const options = [...words.slice(end), ...redirects];
  const text = commandOf({ base, options });
  if (text.length > MAX_FORM_CHARS || UNREPEATABLE.test(text) || TEMPORARY_PATH.test(text)) {
    return undefined;
  }
  const { limitedTo, selectors, mustKeepSelectors } = selectionOf(job);
  const unlimitedOptions = limitedTo && !mustKeepSelectors && RUNS_ALL_BY_DEFAULT.test(key)
    ? options.filter((_, index) => !selectors.includes(end + index))
    : undefined;
  if (unlimitedOptions?.at(-1) === "--") unlimitedOptions.pop();
  const machinePaths = CONTAINER_COMMAND.test(words.join(" "))
    ? []
    : [...base, ...options].flatMap((word) => word.match(ABSOLUTE_PATH) ?? []);
  const sourced = setupWords.flatMap((word, index) =>
    /^(?:source|\.)$/.test(setupWords[index - 1] ?? "") && pathInProject(word, { top, folder }) ||
    []
  );
  const paths = [...files.paths ?? [], ...sourced, ...machinePaths];
  return { key, check, base, options, limitedTo, unlimitedOptions, ...files, paths };
}

/**
 * Returns a form for each job of a shell line, in order, with undefined for a job that cannot be
 * run again.
 */
export function formsOf(line: string, location: CommandLocation): (CommandForm | undefined)[] {
  const { steps, jobs } = readCommandLine(line);
  return withShellStates(steps, location).flatMap(([step, state]) => {
    const job = jobs.find((job) => job.step === step);
    return job && !isSetup(step) ? [formOf(job, state, location.top)] : [];
  });
}

/** Returns the branch that a line switches to before its last job, as `branchSwitchedTo` does. */
export function branchOfLastJob(line: string): string | undefined {
  if (!/\b(?:switch|checkout)\b/.test(line)) return undefined;
  const { steps, jobs, ...rest } = readCommandLine(line);
  const lastJob = jobs.findLast(({ step }) => !/^(?:git|gh)$/.test(step.words[0] ?? ""));
  const before = steps.slice(0, steps.findIndex((step) => step === lastJob?.step));
  return branchSwitchedTo({ ...rest, jobs, steps: before });
}

export function commandOf({ base, options }: Omit<CommandForm, "key">): string {
  return [...base, ...options].join(" ");
}
