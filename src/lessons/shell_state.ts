/** Follows a shell line's changes of folder and environment, step by step. */
import { isAbsolute, join, relative } from "pathe";
import { isWindowsPath, nativePathBeside } from "../system/paths.ts";
import type { ShellStep } from "../text/commands/shell.ts";

/** Where a shell line ran: the top of the work tree, and the working folder relative to the top. */
export interface CommandLocation {
  top?: string;
  folder?: string;
}

/** The shell as a step finds it. */
export interface ShellState {
  /** Relative to the top of the work tree. Absent if the folder is not known to be in the project. */
  folder?: string;
  /** The earlier steps that set up the shell, each with the folder in which it ran. */
  setup: { step: ShellStep; folder?: string }[];
}

/**
 * Steps that set up the shell for later commands, such as `export X=1` or `source
 * .venv/bin/activate`.
 */
const SHELL_SETUP =
  /^(?:(?:export|unset|source|\.|eval|ulimit) |set [-+]a$|[nf][vn]m use|(?:conda|mamba|micromamba|pyenv) activate)/;

export const isSetup = ({ words }: ShellStep): boolean => SHELL_SETUP.test(words.join(" "));

/** Like `relative`, but for a work tree on Windows, ignores case and accepts Git Bash's spelling. */
function relativeToTop(top: string, absolutePath: string): string {
  const path = nativePathBeside(top, absolutePath);
  const startsWithTop = isWindowsPath(top) && path.toLowerCase().startsWith(top.toLowerCase());
  return relative(top, startsWithTop ? top + path.slice(top.length) : path);
}

/**
 * Returns a path relative to the top of the work tree, or undefined if the path is not known to be
 * in the project. `folder` is the working folder.
 */
export function pathInProject(path: string, { top, folder }: CommandLocation): string | undefined {
  const resolved = isAbsolute(path)
    ? top && (relativeToTop(top, path) || ".")
    : folder && join(folder, path);
  return resolved && !/^(?:\.\.(?:\/|$)|\/|\w:)/.test(resolved) && !/^[-~]|[$`]/.test(path)
    ? resolved.replace(/(?<=.)\/$/, "")
    : undefined;
}

/** Returns each step with the state in which it runs. */
export function withShellStates(
  steps: ShellStep[],
  { top, folder = "." }: CommandLocation,
): [ShellStep, ShellState][] {
  const start = { folder: /^(?:\.\.|[/~]|\w:)/.test(folder) ? undefined : folder, setup: [] };
  const bySubshell = new Map<string, ShellState>();
  const stateIn = (subshell: string): ShellState =>
    bySubshell.get(subshell) ?? (subshell ? stateIn(subshell.replace(/\/\d+$/, "")) : start);
  return steps.map((step) => {
    const state = stateIn(step.subshell);
    const [program = "", to = "~"] = step.words;
    if (/^(?:cd|pushd|popd)$/.test(program)) {
      const next = pathInProject(to, { top, folder: state.folder });
      bySubshell.set(step.subshell, { ...state, folder: next });
    } else if (isSetup(step)) {
      const setup = [...state.setup, { step, folder: state.folder }];
      bySubshell.set(step.subshell, { ...state, setup });
    }
    return [step, state];
  });
}
