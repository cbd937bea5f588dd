/** What every command is handed, and how it prints. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Context } from "../home/context.ts";
import { agentByVariables, type CallingAgent } from "../hosts/shared/caller/variables.ts";
import type { Caller } from "../operations/operation.ts";
import type { UserOperation } from "../operations/user_operation.ts";
import { perform } from "../operations/perform.ts";
import { pressingDoubts } from "../projects/doubts.ts";
import { requireProject } from "../projects/identify.ts";
import { NO_PROJECT, type Project } from "../projects/projects.ts";
import { takeNews } from "../sync/notices.ts";
import { lastingProblem } from "../sync/status.ts";
import { codeOf } from "../system/errors.ts";
import type { Fields } from "../system/json.ts";
import { writeError, writeOut } from "../system/stdio.ts";
import { visible, visibleJson, visibleLine } from "../text/sanitise.ts";

export interface Front {
  context: Context;
  /** Whether `--json` was given. */
  json: boolean;
  exitCode: number;
}

/** Adds one command, or a family of them, to the program. */
export type Register = (program: Command, front: Front) => void;

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export function hasColour({ context: { env: { variables } } }: Front): boolean {
  return Deno.stdout.isTerminal() && !variables.NO_COLOR && variables.TERM !== "dumb";
}

/** What `paint` has made: the only escape codes that `print` lets through. */
const painted = new Set<string>();
// deno-lint-ignore no-control-regex
const PAINT = /(\x1b\[\d+m[^\x1b]*\x1b\[0m)/;

export function paint(front: Front, style: keyof typeof STYLES, text: string): string {
  if (!hasColour(front)) return text;
  const piece = `\x1b[${STYLES[style]}m${visible(text)}\x1b[0m`;
  painted.add(piece);
  return piece;
}

/** Prints lines. Names, paths and stored text in them cannot steer the terminal. */
export function print(text: string): void {
  const pieces = text.split(PAINT).map((piece) => painted.has(piece) ? piece : visible(piece));
  writeOut(`${pieces.join("")}\n`);
}

export function isInteractive({ json }: Front): boolean {
  return !json && Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
}

/** Prints a result: as JSON with `--json`, and else as text. */
export function emit({ json }: Front, data: unknown, text: () => string): void {
  if (json) writeOut(`${visibleJson(data)}\n`);
  else print(text());
}

/** Like `emit`, for text that `text` builds around a table. With `--json` no table code is loaded. */
export async function emitTable(
  front: Front,
  data: unknown,
  rows: string[][],
  text = (table: string): string => table,
): Promise<void> {
  const table = front.json ? "" : (await import("./table.ts")).table(rows);
  emit(front, data, () => text(table));
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

export function kindOption(kinds: readonly string[]): Option {
  return new Option("--kind <kind>", "the kind of memory").choices(kinds);
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  carryover ${line}`).join("\n")}`;
}

/** A command that takes `--json`. */
export function plainCommand(program: Command, usage: string, description: string): Command {
  return program.command(usage).description(description).option("--json", "print JSON");
}

/** A command that also takes `--project`. */
export function memoryCommand(program: Command, usage: string, description: string): Command {
  return plainCommand(program, usage, description).option(
    "--project <path|id>",
    "the project (default: the working directory)",
  );
}

function isOnTerminal(): boolean {
  return [Deno.stdin, Deno.stdout, Deno.stderr].some((stream) => stream.isTerminal());
}

function callerFor(agent: CallingAgent | undefined): Caller {
  return { origin: agent ? "agent" : "person", agent: agent?.id };
}

/**
 * Who runs a command that only reads. This looks at the variables alone, which costs nothing but
 * misses some hosts: whatever depends on the caller being a person needs `writingCaller`.
 */
export function commandCaller({ env }: Context): Caller {
  return callerFor(agentByVariables(env, isOnTerminal()));
}

/** Who runs a command that writes. An agent that runs it in its shell is still an agent. */
export async function writingCaller({ env }: Context): Promise<Caller> {
  const { findCallingAgent } = await import("../hosts/shared/caller/find.ts");
  return callerFor(await findCallingAgent(env, isOnTerminal(), Deno.args));
}

/** The project for `--project`. With `optional`, a folder that is none gives the global records alone. */
export function projectOption(
  { context }: Front,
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
  front: Front,
  operation: UserOperation<Fields, Output>,
  input: Fields,
): Promise<void> {
  const { context } = front;
  const project = await projectOption(front, input, operation.isGlobal?.(input));
  const caller = operation.effect === "reads"
    ? commandCaller(context)
    : await writingCaller(context);
  const output = await perform(context, project, operation, input, caller);
  const doubts = operation.showsNotices ? [] : pressingDoubts(context.env, project);
  // What an agent's shell prints, no person reads.
  const news = caller.origin === "agent" ? [] : takeNews(context.env, project.id);
  const unsent = operation.effect === "reads" ? [] : lastingProblem(context, project.id);
  for (const line of [...doubts, ...news, ...unsent]) {
    writeError(`carryover: ${visibleLine(line)}\n`);
  }
  emit(front, output, () => {
    const text = visible(operation.text(output, context.env.now()));
    return operation.marksMatches && hasColour(front)
      ? text.replace(/\*\*(.+?)\*\*/g, (_, word: string) => paint(front, "yellow", word))
      : text;
  });
}
