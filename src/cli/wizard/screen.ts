/** Helpers for the wizard's text: wrapping, lists of names, and commands to paste. */
import { Help } from "commander";
import type { Host } from "../../hosts/host.ts";
import { stableExecutable } from "../../install/site.ts";
import { type Environment, homeRelative } from "../../system/environment.ts";
import { findPrograms } from "../../system/programs.ts";
import {
  pasteableCommand,
  type Placeholder,
  shellCommand,
  userShell,
} from "../../system/quoting.ts";
import { sanitiseLine } from "../../text/sanitise.ts";
import { type Cli, colourise, print, terminalColumns } from "../command_support.ts";

const MAX_LINE_WIDTH = 100;

/** Prints one paragraph, broken between words to fit the terminal. `prefix` starts its first line. */
export function printParagraph(text: string, prefix = ""): void {
  const wrapper = Object.assign(new Help(), { minWidthToWrap: 1 });
  const width = Math.min(terminalColumns(), MAX_LINE_WIDTH) - prefix.length;
  const wrapped = wrapper.boxWrap(sanitiseLine(text), width);
  print(prefix + wrapped.replaceAll("\n", `\n${" ".repeat(prefix.length)}`));
}

/** Prints an empty line, and then a paragraph. */
export function printSection(text: string): void {
  print("");
  printParagraph(text);
}

export function printHeading(cli: Cli, heading: string): void {
  print(`\n${colourise(cli, "bold", heading)}`);
}

/** Prints a command on a line of its own. A line break would spoil the command when it is pasted. */
export function printCommand(cli: Cli, command: string, indent = 2): void {
  print(" ".repeat(indent) + colourise(cli, "cyan", sanitiseLine(command)));
}

/** Joins names as in "A, B and C". */
export function listInWords(names: string[]): string {
  return [names.slice(0, -1).join(", "), names.at(-1)].filter(Boolean).join(" and ");
}

export const hostNames = (hosts: Host[]): string => listInWords(hosts.map(({ name }) => name));

/** Returns a path as a word of a command. The word starts with `~` if it then needs no quotes. */
export function pathWord(env: Environment, path: string): string | Placeholder {
  const shortPath = homeRelative(env, path);
  return env.platform !== "windows" && /^~[\w./-]+$/.test(shortPath)
    ? { placeholder: shortPath }
    : path;
}

/**
 * Builds a carryover command that runs in the person's shell. Just after a first install, the
 * executable is often not on PATH, and the command then starts with the executable's path.
 */
export function runnableCommand(env: Environment, words: (string | Placeholder)[]): string {
  const command = pasteableCommand(words);
  const executable = stableExecutable(env);
  if (!executable || findPrograms(env, "carryover")[0] === executable) return command;
  const word = pathWord(env, executable);
  const shell = userShell(env);
  const program = typeof word === "string" ? shellCommand(shell, [word]) : word.placeholder;
  // PowerShell runs a quoted path only after its call operator.
  return command.replace("carryover", () => shell === "powershell" ? `& ${program}` : program);
}
