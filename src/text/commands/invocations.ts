/**
 * Lists every command that a shell line runs, including those inside wrappers and nested shells.
 */
import { parseShellSteps, type ShellStep } from "./shell.ts";
import { FLAG_WITH_VALUE, programIndex, programOf } from "./commands.ts";
import { unwrapCommand } from "./command_wrappers.ts";
import type { ShellHint } from "./shell_hint.ts";

export type Invocation = Pick<ShellStep, "words" | "isWindows">;

/** Words that may come between a program and its verb, as in `npm run test`. */
export const FILLER_VERB = /^(?:run|run-script|task|exec)$/;
/**
 * Programs whose first operand is a script or a task, which a trap may name without the program.
 */
const SCRIPT_RUNNERS =
  /^(?:npm|pnpm|yarn|bun|deno|make|just|rake|rails|node|tsx|ts-node|ruby|perl|php|python[\d.]*)$/;
/** Programs that treat their arguments as text, and never run them. */
const TEXT_ONLY_PROGRAMS = /^(?:echo|printf|grep|rg|man|tldr|help|info|whatis)$/;

const MAX_DEPTH = 16;
/** The wrapped command is searched for only among this many leading words. */
const MAX_WRAPPER_WORDS = 64;

/**
 * Returns the indexes at which a command's verb could be. There may be several, because the word
 * after an unknown flag is either the flag's value or the verb.
 */
export function possibleVerbIndexes(words: string[], from: number): number[] {
  const indexes: number[] = [];
  for (let at = from; at < words.length; at++) {
    const [before = "", word = ""] = [words[at - 1], words[at]];
    if (word.startsWith("-") || (at > from && FLAG_WITH_VALUE.test(before) && before !== "-f")) {
      continue;
    }
    indexes.push(at);
    if (!FILLER_VERB.test(word) && !(at > from && /^-[^=]+$/.test(before))) break;
  }
  return indexes;
}

/**
 * Returns what a step prints, if the line itself contains that text, as with `echo` or `cat <<EOF`.
 */
function outputOf(step: ShellStep | undefined, depth = 0): string | undefined {
  if (!step || depth > MAX_DEPTH) return undefined;
  const program = programOf(step.words[0]);
  if (/^(?:cat|tee)$/.test(program)) return step.input ?? outputOf(step.pipedFrom, depth + 1);
  if (program === "write-output") return step.words.slice(1).join("\n");
  if (!/^(?:echo|printf)$/.test(program)) return undefined;
  return step.words.slice(1).filter((word) => !/^-[neE]+$/.test(word))
    .join(program === "echo" ? " " : "\n").replaceAll("\\n", "\n");
}

/** Returns the command inside a word such as `$(which git)` or `<(echo make)`. */
const substitutionIn = (word = ""): string | undefined => /^[$<]\(([^]*)\)$/.exec(word)?.[1];

/**
 * Returns each command as a list of words. `sudo sh -c "npm run seed"` gives `sudo sh -c …`,
 * `sh -c …`, `npm run seed`, `run seed` and `seed`. Variables and script files are not expanded.
 */
export function invocationsOf(line: string, lineShell?: ShellHint): Invocation[] {
  const invocations: Invocation[] = [];
  const listedLaunchers = new Set<string[]>();
  /**
   * The scripts already parsed, by their stdin. Nested substitutions would parse them repeatedly.
   */
  const parsed = new Map<string, Set<string>>();

  const addScript = (script: string, input: string, depth: number, shell?: ShellHint): void => {
    const scripts = parsed.get(input) ?? new Set();
    if (depth > MAX_DEPTH || scripts.has(script)) return;
    parsed.set(input, scripts.add(script));
    for (const step of parseShellSteps(script, shell)) {
      for (const words of step.launchers ?? []) {
        if (!listedLaunchers.has(words)) invocations.push({ words, isWindows: true });
        listedLaunchers.add(words);
      }
      // Each launcher has cost a parse of the rest of the line, so each counts as a level.
      const stepDepth = depth + (step.launchers?.length ?? 0);
      addCommand(step, step.input ?? outputOf(step.pipedFrom) ?? input, stepDepth);
    }
  };

  const addCommand = ({ words, isWindows }: Invocation, input: string, depth: number): void => {
    if (depth > MAX_DEPTH) return;
    const startingAt = (at: number): Invocation => ({ words: words.slice(at), isWindows });
    invocations.push({ words, isWindows });
    const substituted = substitutionIn(words[0]);
    if (substituted) {
      const [, program] = /^(?:which|command -v) (\S+)$/.exec(substituted) ?? [];
      if (program) addCommand({ words: [program, ...words.slice(1)] }, input, depth + 1);
      else addScript(outputOf(parseShellSteps(substituted).at(-1)) ?? "", input, depth + 1);
      return;
    }
    const wrapped = unwrapCommand(words, input, isWindows);
    for (const command of wrapped?.commands ?? []) {
      addCommand({ words: command, isWindows: isWindows || wrapped?.isWindows }, input, depth + 1);
    }
    for (const script of wrapped?.scripts ?? []) {
      addScript(script, input, depth + 1, wrapped?.shell);
    }
    if (wrapped) return;
    // The wrapper's flags are unknown, so any word before the program could start a command.
    const head = words.slice(0, MAX_WRAPPER_WORDS);
    const inner = programIndex(head);
    if (head.slice(0, inner).some((word) => TEXT_ONLY_PROGRAMS.test(programOf(word)))) return;
    for (let at = 1; at < inner; at++) invocations.push(startingAt(at));
    if (inner > 0) addCommand(startingAt(inner), input, depth + 1);
    else if (SCRIPT_RUNNERS.test(programOf(words[0]))) {
      invocations.push(...possibleVerbIndexes(head, 1).map(startingAt));
    }
  };

  addScript(line, "", 0, lineShell);
  return invocations;
}
