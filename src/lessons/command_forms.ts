/**
 * Turns a step of a shell line into a command that can be run again from the top of the work tree:
 * whole, or not at all.
 *
 * For example, `timeout 60 pytest -q /work/shop/api/test_a.py 2>&1 | tail` run in `api/` becomes
 * `cd api && pytest -q ./test_a.py`. Only the time limit and the handling of the output are lost.
 */
import { relative } from "pathe";
import { nativePathBeside } from "../system/paths.ts";
import { type CheckKind, CONTAINER_COMMAND, type Job } from "../text/commands/commands.ts";
import { branchSwitchedTo } from "../text/commands/outcome.ts";
import { type FileRedirect, readCommandLine } from "../text/commands/shell.ts";
import type { ShellHint } from "../text/commands/shell_hint.ts";
import { cdWords } from "./command_folder.ts";
import { type CommandPaths, pathsOf } from "./command_paths.ts";
import { selectionOf } from "./selectors.ts";
import {
  type CommandLocation,
  isSetup,
  pathInProject,
  type ShellState,
  withShellStates,
} from "./shell_state.ts";

export type { CommandLocation };

export interface CommandForm extends CommandPaths {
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
  /** The options without those limits or a folder such as `tests/`, if the command is certainly valid without them. */
  unlimitedOptions?: string[];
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

/** Whether a redirection only discards the command's output, or keeps the output for reading. */
const isOutputOnly = ({ operator, file }: FileRedirect, check?: CheckKind): boolean =>
  !operator.includes("<") &&
  (/^[2&]/.test(operator) || /^\/dev\/|\.(?:log|out)$/.test(file) || TEMPORARY_PATH.test(file) ||
    (check === "test" && file.startsWith("$")));

/** Rewrites the work tree's absolute path in a word as a path from `folder`. */
function withRelativePaths(word: string, top: string | undefined, folder: string): string {
  const portable = word.replaceAll("$(pwd)", () => "$PWD")
    .replace(/(?<=^|[='" ])\/(?:cygdrive\/)?[a-z]\//gi, (drive) => nativePathBeside(top, drive));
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
  const { limitedTo, selectors, wholeTrees, mustKeepSelectors } = selectionOf(job);
  const removable = limitedTo ? selectors : wholeTrees;
  const unlimitedOptions =
    removable.length > 0 && !mustKeepSelectors && RUNS_ALL_BY_DEFAULT.test(key)
      ? options.filter((_, index) => !removable.includes(end + index))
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
export function formsOf(
  line: string,
  location: CommandLocation,
  shell?: ShellHint,
): (CommandForm | undefined)[] {
  const { steps, jobs } = readCommandLine(line, shell);
  return withShellStates(steps, location).flatMap(([step, state]) => {
    const job = jobs.find((job) => job.step === step);
    return job && !isSetup(step) ? [formOf(job, state, location.top)] : [];
  });
}

/** Returns the branch that a line switches to before its last job, as `branchSwitchedTo` does. */
export function branchOfLastJob(line: string, shell?: ShellHint): string | undefined {
  if (!/\b(?:switch|checkout)\b/.test(line)) return undefined;
  const { steps, jobs, ...rest } = readCommandLine(line, shell);
  const lastJob = jobs.findLast(({ step }) => !/^(?:git|gh)$/.test(step.words[0] ?? ""));
  const before = steps.slice(0, steps.findIndex((step) => step === lastJob?.step));
  return branchSwitchedTo({ ...rest, jobs, steps: before });
}

export function commandOf({ base, options }: Omit<CommandForm, "key">): string {
  return [...base, ...options].join(" ");
}
