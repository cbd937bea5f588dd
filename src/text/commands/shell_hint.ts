/** Infers which shell ran a command line from the tool call and the system, not from its text. */
import { isWindowsPath } from "../../system/paths.ts";

/**
 * `windows` stands for the user's own shell on Windows, which is usually PowerShell, but may be cmd
 * or Git Bash. A line with no hint is usually for a POSIX shell.
 */
export const SHELL_HINTS = ["posix", "powershell", "windows"] as const;
export type ShellHint = typeof SHELL_HINTS[number];

/** A tool call, or its stored entry. */
interface ShellCall {
  name: string;
  shell?: ShellHint;
}

/** Returns the shell that a call states, or else the hint from its tool's name and its system. */
export function shellHintOn(isWindows: boolean, { name, shell }: ShellCall): ShellHint | undefined {
  if (shell) return shell;
  if (/powershell|pwsh/i.test(name)) return "powershell";
  return isWindows && !/bash/i.test(name) ? "windows" : undefined;
}

/**
 * Returns the hint for a call of a session. The path of the session's work tree shows the operating
 * system, so the hint is the same on every machine that reads the session.
 */
export const shellHintOf = (call: ShellCall, worktree: string | undefined): ShellHint | undefined =>
  shellHintOn(isWindowsPath(worktree), call);
