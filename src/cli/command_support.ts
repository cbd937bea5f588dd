/** What all commands share: the `Cli` state, output helpers, option parsers and `runOperation`. */
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import type { Context } from "../home/context.ts";
import { agentByVariables, type CallingAgent } from "../hosts/shared/caller/variables.ts";
import type { Caller } from "../operations/operation.ts";
import type { UserOperation } from "../operations/user_operation.ts";
import { performOperation } from "../operations/perform.ts";
import { urgentIdentityWarnings } from "../projects/identity_warnings.ts";
import { requireProject } from "../projects/identify.ts";
import { NO_PROJECT, type Project } from "../projects/projects.ts";
import { takeUnprintedSyncNotices } from "../sync/notices.ts";
import { permanentSyncProblem } from "../sync/status.ts";
import { attempt, codeOf } from "../system/errors.ts";
import type { Fields } from "../system/json.ts";
import { writeError, writeOut } from "../system/stdio.ts";
import { sanitiseLine, stripInvisible, terminalSafeJson } from "../text/sanitise.ts";

/** The state of one run of the command line, which is passed to every command. */
export interface Cli {
  context: Context;
  /** Whether `--json` was given. */
  json: boolean;
  /** The process's exit code. A command sets it to report a failure without throwing. */
  exitCode: number;
}

/** Adds one command, or a group of related commands, to the program. */
export type RegisterCommands = (program: Command, cli: Cli) => void;

/** ANSI style codes. */
const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export function hasColour({ context: { env: { variables } } }: Cli): boolean {
  return Deno.stdout.isTerminal() && !variables.NO_COLOR && variables.TERM !== "dumb";
}

/** The strings that `colourise` has produced. `print` lets no other escape codes through. */
const colouredSpans = new Set<string>();
// Matches one coloured span, such as "\x1b[31mfail\x1b[0m".
// deno-lint-ignore no-control-regex
const COLOURED_SPAN = /(\x1b\[\d+m[^\x1b]*\x1b\[0m)/;

/** Wraps `text` in ANSI codes for the style, if the output supports colour. */
export function colourise(cli: Cli, style: keyof typeof STYLES, text: string): string {
  if (!hasColour(cli)) return text;
  const span = `\x1b[${STYLES[style]}m${stripInvisible(text)}\x1b[0m`;
  colouredSpans.add(span);
  return span;
}

/** Prints text and a newline. Control codes in names, paths or stored text are neutralised. */
export function print(text: string): void {
  const spans = text.split(COLOURED_SPAN).map((span) =>
    colouredSpans.has(span) ? span : stripInvisible(span)
  );
  writeOut(`${spans.join("")}\n`);
}

export function isInteractive({ json }: Cli): boolean {
  return !json && Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
}

/** Returns the terminal's width, or 80 if there is no terminal or it reports no size. */
export function terminalColumns(): number {
  return attempt(() => Deno.consoleSize().columns) || 80;
}

/** Prints a result: `data` as JSON with `--json`, and otherwise what `text` returns. */
export function printResult({ json }: Cli, data: unknown, text: () => string): void {
  if (json) writeOut(`${terminalSafeJson(data)}\n`);
  else print(text());
}

/**
 * Like `printResult`, for a result shown as a table. `text` may add lines around the table. With
 * `--json`, the slow table module is not loaded.
 */
export async function printTable(
  cli: Cli,
  data: unknown,
  rows: string[][],
  text = (table: string): string => table,
): Promise<void> {
  const table = cli.json ? "" : (await import("./table.ts")).formatTable(rows);
  printResult(cli, data, () => text(table));
}

/** Option parser for a repeatable flag: gathers its values in an array. */
export function collectValues(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function parseWholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

export function kindOption(kinds: readonly string[], description: string): Option {
  return new Option("--kind <kind>", description).choices(kinds);
}

/** The argument that chooses what a command does. The command must default to the first action. */
export function actionArgument(...actions: [string, ...string[]]): Argument {
  return new Argument("[action]", `what to do; without an action, ${actions[0]}`).choices(actions);
}

export const HELP_WIDTH = 100;

/** Formats example command lines for the end of a command's help. */
export function examplesHelp(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  carryover ${line}`).join("\n")}`;
}

/** Adds a command that takes `--json`. */
export function addCommand(program: Command, usage: string, description: string): Command {
  return program.command(usage).description(description).option(
    "--json",
    "print the result as JSON",
  );
}

/** Adds a command that takes `--json` and `--project`. */
export function addProjectCommand(program: Command, usage: string, description: string): Command {
  return addCommand(program, usage, description).option(
    "--project <path|id>",
    "the project, by folder, name or id (default: the current folder's)",
  );
}

function isOnTerminal(): boolean {
  return [Deno.stdin, Deno.stdout, Deno.stderr].some((stream) => stream.isTerminal());
}

function callerFor(agent: CallingAgent | undefined): Caller {
  return { origin: agent ? "agent" : "person", agent: agent?.id };
}

/**
 * Identifies who runs a read-only command. It checks only environment variables, which is cheap but
 * misses some hosts. Use `callerForWrite` wherever it matters that the caller is a person.
 */
export function callerForRead({ env }: Context): Caller {
  return callerFor(agentByVariables(env, isOnTerminal()));
}

/**
 * Identifies who runs a command that writes. A command in an agent's shell counts as the agent's.
 */
export async function callerForWrite({ env }: Context): Promise<Caller> {
  const { findCallingAgent } = await import("../hosts/shared/caller/find.ts");
  return callerFor(await findCallingAgent(env, isOnTerminal(), Deno.args));
}

/**
 * Returns the project that `--project` names, or else the working directory's. With `optional`, a
 * working directory outside any project gives `NO_PROJECT`, which has only the global records.
 */
export function projectFromOptions(
  { context }: Cli,
  { project }: Fields,
  optional = false,
): Promise<Project> {
  return requireProject(context, project as string | undefined).catch((error) => {
    if (optional && project === undefined && codeOf(error) === "NO_PROJECT") return NO_PROJECT;
    throw error;
  });
}

/** Runs an operation with a command's arguments and options, and prints its result. */
export async function runOperation<Output>(
  cli: Cli,
  operation: UserOperation<Fields, Output>,
  input: Fields,
  /** Adds what only this machine knows, since the output may come from a server. */
  amend: (output: Output, project: Project) => Output = (output) => output,
): Promise<void> {
  const { context } = cli;
  const project = await projectFromOptions(cli, input, operation.isGlobal?.(input));
  const caller = operation.effect === "reads"
    ? callerForRead(context)
    : await callerForWrite(context);
  const output = amend(await performOperation(context, project, operation, input, caller), project);
  const identityWarnings = operation.showsNotices
    ? []
    : urgentIdentityWarnings(context.env, project);
  // Sync news is shown only once, so save it for a person: nobody reads an agent's shell output.
  const syncNews = caller.origin === "agent"
    ? []
    : takeUnprintedSyncNotices(context.env, project.id);
  const syncProblems = operation.effect === "reads"
    ? []
    : permanentSyncProblem(context, project.id);
  for (const line of [...identityWarnings, ...syncNews, ...syncProblems]) {
    writeError(`carryover: ${sanitiseLine(line)}\n`);
  }
  printResult(cli, output, () => {
    const text = stripInvisible(operation.formatText(output, context.env.now()));
    return operation.highlightsMatches && hasColour(cli)
      ? text.replace(/\*\*([^\s*/]+)\*\*/g, (_, word: string) => colourise(cli, "yellow", word))
      : text;
  });
}
