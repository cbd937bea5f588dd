/** Every command that a shell line runs, with the commands inside its wrappers and nested shells. */
import { type Step, stepsOf } from "./shell.ts";
import { programAt, programOf, TAKES_VALUE } from "./commands.ts";
import { unwrap } from "../messages/wrappers.ts";

/** Words that a line may put between a program and its verb. */
export const FILLER = /^(?:run|run-script|task|exec)$/;
/** Programs whose verb is a script, which a trap may name by itself. */
const RUNNERS =
  /^(?:npm|pnpm|yarn|bun|deno|make|just|rake|rails|node|tsx|ts-node|ruby|perl|php|python[\d.]*)$/;
/** Programs for which the words that follow are only text. */
const MENTIONS = /^(?:echo|printf|grep|rg|man|tldr|help|info|whatis)$/;

const DEEPEST = 16;
/** How far into a command's words the command that it runs is looked for. */
const FURTHEST_START = 64;

/** The places where a step's verb could be: behind flags, any of which may have taken a value. */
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

/** What a step prints, where the line itself holds that text. */
function outputOf(step: Step | undefined, depth = 0): string | undefined {
  if (!step || depth > DEEPEST) return undefined;
  const program = programOf(step.words[0]);
  if (/^(?:cat|tee)$/.test(program)) return step.input ?? outputOf(step.pipedFrom, depth + 1);
  if (!/^(?:echo|printf)$/.test(program)) return undefined;
  return step.words.slice(1).filter((word) => !/^-[neE]+$/.test(word))
    .join(program === "echo" ? " " : "\n").replaceAll("\\n", "\n");
}

/** The command in a word such as `$(which git)` or `<(echo make)`. */
const substitutionIn = (word = ""): string | undefined => /^[$<]\(([^]*)\)$/.exec(word)?.[1];

/**
 * Each command as its words. `sudo sh -c "npm run seed"` gives `sudo sh -c …`, `sh -c …`,
 * `npm run seed`, `run seed` and `seed`. What a variable or a script file holds is not seen.
 */
export function invocationsOf(line: string): string[][] {
  const found: string[][] = [];
  /** The scripts that were parsed for each input. Nested substitutions would repeat them. */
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
    // Behind a wrapper whose flags are not known, any word up to the program may start a command.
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
