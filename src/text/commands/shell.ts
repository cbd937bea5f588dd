/**
 * Splits a shell line into its simple commands. The parser is large, so hooks load it on demand.
 */
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { type CommandLine, commandLineOf, readPlainLine } from "./commands.ts";
import { isPowerShell } from "./powershell/detect.ts";
import { type Launch, readLaunch } from "./powershell/launchers.ts";
import { powerShellSteps } from "./powershell/steps.ts";
import type { ShellHint } from "./shell_hint.ts";
import type { FileRedirect, ShellStep } from "./step.ts";

export type { FileRedirect, ShellStep };
// The bundle shares this module between its parts, and would copy the launchers into each importer.
export { readLaunch };

/** The fields of a step that depend on where it is in the syntax tree. */
type StepPosition = Pick<
  ShellStep,
  | "readsPipe"
  | "isStatusHidden"
  | "isNested"
  | "pipedFrom"
  | "isBackground"
  | "redirects"
  | "subshell"
>;

const MAX_LINE_LENGTH = 64 * 1024;
const MAX_DEPTH = 40;
const MAX_LAUNCHERS = 4;
/** Matches a shell's name or path, such as `bash`, `/bin/sh` or `$SHELL`. */
const SHELLS =
  /(?:^|[/\\])(?:r?ba|z|d?a|m?k|t?c|fi)?sh(?:\.exe)?$|^\$(?:SHELL|BASH|\{(?:SHELL|BASH)\b.*\})$/;

/** Where a shell gets its commands from. With `-n` it runs nothing, and no field is set. */
export interface ShellCall {
  /** The text given with `-c`. */
  script?: string;
  /** The script file that the shell runs, followed by the script's arguments. */
  file?: string[];
  readsInput?: boolean;
}

/**
 * Parses a call such as `bash -euo pipefail -c "make"`. Returns undefined for any other program.
 */
export function readShellCall(words: string[]): ShellCall | undefined {
  if (!SHELLS.test(words[0] ?? "")) return undefined;
  let flags = "";
  let at = 1;
  while (/^[-+]/.test(words[at] ?? "")) {
    const word = words[at++] ?? "";
    if (word.startsWith("--command=")) return { script: word.slice("--command=".length) };
    if (word === "--command") flags += "c";
    else if (word === "--rcfile" || word === "--init-file") at++;
    else if (!word.startsWith("--")) {
      if (word.startsWith("-")) flags += word;
      // Each `o` or `O` takes the name of an option.
      at += word.match(/o/gi)?.length ?? 0;
    }
  }
  if (flags.includes("n")) return {};
  if (flags.includes("c")) return { script: words[at] };
  const readsInput = flags.includes("s") || (words[at] ?? "/dev/stdin") === "/dev/stdin";
  return readsInput ? { readsInput } : { file: words.slice(at) };
}

function fileRedirectsOf(nodes: readonly Redirection[]): FileRedirect[] {
  return nodes.flatMap((node) => {
    if (node.type !== "Redirect" || !node.target || node.operator.endsWith("&")) return [];
    const descriptor = node.descriptor?.type === "FileDescriptor" ? node.descriptor.value : "";
    const { value: file, text: rawFile } = node.target;
    return { operator: `${descriptor}${node.operator}`, file, rawFile };
  });
}

/**
 * Adds the commands nested in a command's words, and then the command itself. For `sh -c SCRIPT`,
 * it adds the script's commands in place of the shell.
 */
function addCommand(
  command: Command,
  position: StepPosition,
  steps: ShellStep[],
  depth: number,
): void {
  const nodes = [...command.name ? [command.name] : [], ...command.args];
  const words = nodes.map((word) => word.type === "Word" ? word.value : word.text);
  const variables = command.prefix.flatMap((node) => node.type === "Assignment" ? node.text : []);
  const input = command.redirects.find((node) => node.type === "HereDoc")?.body.text ??
    command.redirects.find((node) => node.type === "HereString")?.target?.value;
  const redirects = [...position.redirects, ...fileRedirectsOf(command.redirects)];
  const subshell = `${position.subshell}/${command.pos}`;
  forEachChild(command, (child) => {
    const nested = { readsPipe: false, isStatusHidden: true, isNested: true };
    visit(child, { ...nested, redirects: [], subshell }, steps, depth + 1);
  });
  const script = readShellCall(words)?.script;
  if (!script) {
    const rawWords = nodes.map(({ text }) => text);
    steps.push({ words, rawWords, variables, input, ...position, redirects });
    return;
  }
  const firstInner = steps.length;
  visit(parse(script), { ...position, redirects, subshell }, steps, depth + 5);
  for (const step of steps.slice(firstInner)) step.variables.unshift(...variables);
}

/** Walks the syntax tree, and appends each simple command to `steps`. */
function visit(node: SyntaxNode, position: StepPosition, steps: ShellStep[], depth: number): void {
  if (depth > MAX_DEPTH) return;
  const visitEach = (
    nodes: readonly SyntaxNode[],
    overridesAt: (at: number) => Partial<StepPosition>,
  ): void =>
    nodes.forEach((child, at) =>
      visit(child, { ...position, ...overridesAt(at) }, steps, depth + 1)
    );
  switch (node.type) {
    case "Command":
      return addCommand(node, position, steps, depth);
    case "Script":
    case "CompoundList":
      return visitEach(
        node.commands,
        (at) => ({ isStatusHidden: position.isStatusHidden || at < node.commands.length - 1 }),
      );
    case "Pipeline":
      return visitEach(node.commands, (at) => ({
        readsPipe: position.readsPipe || at > 0,
        pipedFrom: at > 0 ? steps.at(-1) : position.pipedFrom,
        isStatusHidden: position.isStatusHidden || at < node.commands.length - 1,
      }));
    case "AndOr":
      return visitEach(node.commands, (at) => ({
        isStatusHidden: position.isStatusHidden || node.operators.includes("||", at),
      }));
    default: {
      const isOnlyGrouping = /^(?:Statement|Subshell|BraceGroup|Redirected)$/.test(node.type);
      const inner = isOnlyGrouping
        ? { ...position }
        : { ...position, isStatusHidden: true, isNested: true };
      if (node.type === "Statement" && node.background) inner.isBackground = true;
      if (node.type === "Subshell") inner.subshell += `/${node.pos}`;
      if (node.type === "Redirected") {
        inner.redirects = [...inner.redirects, ...fileRedirectsOf(node.redirects)];
      }
      forEachChild(node, (child) => void visit(child, inner, steps, depth + 1));
    }
  }
}

function posixSteps(script: string): ShellStep[] {
  const steps: ShellStep[] = [];
  const position = { readsPipe: false, isStatusHidden: false, isNested: false };
  visit(parse(script), { ...position, redirects: [], subshell: "" }, steps, 0);
  return steps;
}

/**
 * Returns the commands that a step such as `pwsh -Command "npm test"` launches, or else the step
 * itself. `index` identifies the step among the commands of its script.
 */
function launchedSteps(outer: ShellStep, index: number, depth: number): ShellStep[] {
  const { words, input = "", isWindows } = outer;
  const posixScript = isWindows ? readShellCall(words)?.script : undefined;
  const launch: Launch | undefined = posixScript
    ? { script: posixScript, shell: "posix" }
    : readLaunch(words, input, isWindows);
  if (!launch?.script || depth >= MAX_LAUNCHERS) return [outer];
  const steps = parseShellSteps(launch.script, launch.shell, depth + 1);
  for (const step of steps) {
    step.launchers = [words, ...step.launchers ?? []];
    step.variables.unshift(...outer.variables);
    step.redirects = [...outer.redirects, ...step.redirects];
    step.subshell = `${outer.subshell}${launch.sharesShell ? "" : `/${index}`}${step.subshell}`;
    step.isStatusHidden ||= outer.isStatusHidden || !!launch.hidesStatus;
    step.isNested ||= outer.isNested;
    step.isBackground ||= outer.isBackground || launch.isBackground;
    step.readsPipe ||= outer.readsPipe;
    step.pipedFrom ??= outer.pipedFrom;
    if (input !== launch.script) step.input ??= outer.input;
  }
  return steps.length > 0 ? steps : [outer];
}

/**
 * Returns a line's commands in the order in which they run. Quoted text and comments are not
 * commands. `depth` is the number of launchers around the line.
 */
export function parseShellSteps(line: string, shell?: ShellHint, depth = 0): ShellStep[] {
  const script = line.slice(0, MAX_LINE_LENGTH);
  const steps = isPowerShell(script, shell) ? powerShellSteps(script) : posixSteps(script);
  return steps.flatMap((step, index) => launchedSteps(step, index, depth));
}

const parsedLines = new Map<string, CommandLine>();

/** Parses a shell line into its steps and jobs. Results are cached. */
export function readCommandLine(line: string, shell?: ShellHint): CommandLine {
  const cacheKey = `${shell} ${line}`;
  const cached = parsedLines.get(cacheKey);
  if (cached) return cached;
  const commandLine = readPlainLine(line, shell) ?? commandLineOf(parseShellSteps(line, shell));
  // Capture, the digest and lessons each parse the same lines, one after the other.
  if (parsedLines.size >= 2000) parsedLines.clear();
  parsedLines.set(cacheKey, commandLine);
  return commandLine;
}
