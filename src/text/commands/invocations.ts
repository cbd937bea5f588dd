/**
 * Lists every command that a shell line runs, including those inside wrappers and nested shells.
 */
import { type Step, stepsOf } from "./shell.ts";
import { programAt, programOf, TAKES_VALUE } from "./commands.ts";
import { unwrap } from "../messages/wrappers.ts";

/** Words that may come between a program and its verb, as in `npm run test`. */
export const FILLER = /^(?:run|run-script|task|exec)$/;
/**
 * Programs whose first operand is a script or a task, which a trap may name without the program.
 */
const RUNNERS =
  /^(?:npm|pnpm|yarn|bun|deno|make|just|rake|rails|node|tsx|ts-node|ruby|perl|php|python[\d.]*)$/;
/** Programs that treat their arguments as text, and never run them. */
const MENTIONS = /^(?:echo|printf|grep|rg|man|tldr|help|info|whatis)$/;

const DEEPEST = 16;
/** The wrapped command is searched for only among this many leading words. */
const FURTHEST_START = 64;

/**
 * Returns the indexes at which a command's verb could be. There may be several, because the word
 * after an unknown flag is either the flag's value or the verb.
 */
export function verbPlaces(words: string[], from: number): number[] {
  const places: number[] = [];
  for (let at = from; at < words.length; at++) {
    const [before = "", word = ""] = [words[at - 1], words[at]];
    if (word.startsWith("-") || (at > from && TAKES_VALUE.test(before) && before !== "-f")) {
      continue;
    }
    places.push(at);
    if (!FILLER.test(word) && !(at > from && /^-[^=]+$/.test(before))) break;
  }
  return places;
}

/**
 * Returns what a step prints, if the line itself contains that text, as with `echo` or `cat <<EOF`.
 */
function outputOf(step: Step | undefined, depth = 0): string | undefined {
  if (!step || depth > DEEPEST) return undefined;
  const program = programOf(step.words[0]);
  if (/^(?:cat|tee)$/.test(program)) return step.input ?? outputOf(step.pipedFrom, depth + 1);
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
export function invocationsOf(line: string): string[][] {
  const found: string[][] = [];
  /**
   * The scripts already parsed, by their stdin. Nested substitutions would parse them repeatedly.
   */
  const parsed = new Map<string, Set<string>>();

  const addScript = (script: string, input: string, depth: number): void => {
    const scripts = parsed.get(input) ?? new Set();
    if (depth > DEEPEST || scripts.has(script)) return;
    parsed.set(input, scripts.add(script));
    for (const step of stepsOf(script)) {
      addCommand(step.words, step.input ?? outputOf(step.pipedFrom) ?? input, depth);
    }
  };

  const addCommand = (words: string[], input: string, depth: number): void => {
    if (depth > DEEPEST) return;
    found.push(words);
    const substituted = substitutionIn(words[0]);
    if (substituted) {
      const [, program] = /^(?:which|command -v) (\S+)$/.exec(substituted) ?? [];
      if (program) addCommand([program, ...words.slice(1)], input, depth + 1);
      else addScript(outputOf(stepsOf(substituted).at(-1)) ?? "", input, depth + 1);
      return;
    }
    const wrapped = unwrap(words, input);
    for (const command of wrapped?.commands ?? []) addCommand(command, input, depth + 1);
    for (const script of wrapped?.scripts ?? []) addScript(script, input, depth + 1);
    if (wrapped) return;
    // The wrapper's flags are unknown, so any word before the program could start a command.
    const head = words.slice(0, FURTHEST_START);
    const inner = programAt(head);
    if (head.slice(0, inner).some((word) => MENTIONS.test(programOf(word)))) return;
    for (let at = 1; at < inner; at++) found.push(words.slice(at));
    if (inner > 0) addCommand(words.slice(inner), input, depth + 1);
    else if (RUNNERS.test(programOf(words[0]))) {
      found.push(...verbPlaces(head, 1).map((at) => words.slice(at)));
    }
  };

  addScript(line, "", 0);
  return found;
}
