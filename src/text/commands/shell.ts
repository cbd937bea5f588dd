/** A shell line as the simple commands in it. The parser is large, so hooks load this on demand. */
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";

/** One simple command. */
export interface Step {
  /** Its words without their quotes, and the same as they were written. Redirections are left out. */
  words: string[];
  written: string[];
  /** The `NAME=value` words in front of it, as written. */
  variables: string[];
  /** The text of its here-document or here-string. */
  input?: string;
  /** The command before it in a pipeline. */
  pipedFrom?: Step;
  /** Set when it reads what another command prints. */
  filters: boolean;
  /** Set when the line's exit status would not show that it failed. */
  masked: boolean;
  /** Set when it runs inside another command, a loop or a condition. */
  nested: boolean;
  /** Set when an `&` puts it in the background. */
  detached?: boolean;
}

type Place = Pick<Step, "filters" | "masked" | "nested" | "pipedFrom" | "detached">;

const LONGEST_LINE = 64 * 1024;
const DEEPEST = 40;
const SHELLS =
  /(?:^|[/\\])(?:r?ba|z|d?a|m?k|t?c|fi)?sh(?:\.exe)?$|^\$(?:SHELL|BASH|\{(?:SHELL|BASH)\b.*\})$/;

/** Where a shell takes its commands from. With `-n` it runs none, and nothing is set. */
export interface ShellCall {
  /** The text given with `-c`. */
  script?: string;
  /** The script file that it runs, and that file's arguments. */
  file?: string[];
  readsInput?: boolean;
}

/** Reads a call such as `bash -euo pipefail -c "make"`. Undefined if the program is no shell. */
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

function addCommand(command: Command, place: Place, steps: Step[], depth: number): void {
  const all = [...command.name ? [command.name] : [], ...command.args];
  const words = all.map((word) => word.type === "Word" ? word.value : word.text);
  const variables = command.prefix.flatMap((node) => node.type === "Assignment" ? node.text : []);
  const input = command.redirects.find((node) => node.type === "HereDoc")?.body.text ??
    command.redirects.find((node) => node.type === "HereString")?.target?.value;
  forEachChild(command, (child) => {
    visit(child, { filters: false, masked: true, nested: true }, steps, depth + 1);
  });
  const script = readShellCall(words)?.script;
  if (script) visit(parse(script), place, steps, depth + 5);
  else steps.push({ words, written: all.map(({ text }) => text), variables, input, ...place });
}

function visit(node: SyntaxNode, place: Place, steps: Step[], depth: number): void {
  if (depth > DEEPEST) return;
  const each = (nodes: readonly SyntaxNode[], change: (at: number) => Partial<Place>): void =>
    nodes.forEach((child, at) => visit(child, { ...place, ...change(at) }, steps, depth + 1));
  switch (node.type) {
    case "Command":
      return addCommand(node, place, steps, depth);
    case "Script":
    case "CompoundList":
      return each(
        node.commands,
        (at) => ({ masked: place.masked || at < node.commands.length - 1 }),
      );
    case "Pipeline":
      return each(node.commands, (at) => ({
        filters: place.filters || at > 0,
        pipedFrom: at > 0 ? steps.at(-1) : place.pipedFrom,
        masked: place.masked || at < node.commands.length - 1,
      }));
    case "AndOr":
      return each(node.commands, (at) => ({
        masked: place.masked || node.operators.includes("||", at),
      }));
    default: {
      const isPlain = /^(?:Statement|Subshell|BraceGroup|Redirected)$/.test(node.type);
      const isDetached = node.type === "Statement" && node.background;
      const inner = isDetached
        ? { ...place, detached: true }
        : isPlain
        ? place
        : { ...place, masked: true, nested: true };
      forEachChild(node, (child) => void visit(child, inner, steps, depth + 1));
    }
  }
}

/** The commands of a line, in the order that they run. Quoted text and comments hold none. */
export function stepsOf(line: string): Step[] {
  const steps: Step[] = [];
  const place = { filters: false, masked: false, nested: false };
  visit(parse(line.slice(0, LONGEST_LINE)), place, steps, 0);
  return steps;
}
