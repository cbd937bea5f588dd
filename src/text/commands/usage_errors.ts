/**
 * Recognises usage errors: a program that rejects a flag, a subcommand or a JSON field, and a shell
 * that cannot find a program.
 *
 * The exit status is often hidden, as in `gh pr diff --stat 2>&1 | head`, and the same text may be
 * merely quoted by `cat`, `grep` or a log. So a line of output counts only if it starts like a
 * usage error, and the word that it rejects is in the command. `unknown flag: --stat` is an error
 * of the command above, and is no error of `tail ci.log`.
 */
import { checksum } from "../../system/hash.ts";
import { stripInvisible } from "../sanitise.ts";
import { programOf } from "./commands.ts";
import type { ShellStep } from "./shell.ts";

export interface UsageError {
  kind: "flag" | "subcommand" | "field" | "program";
  /** The rejected word. A flag has no dashes, because many programs print it without them. */
  word: string;
  /** The program that complains, if the line names it. */
  program?: string;
}

/** What may stand before a complaint: `grep: `, `zsh:1: `, `Error: `, `tool.py: error: `. */
const PREFIX =
  /^(?:(?!error|fatal|__main__)([\w./()-]+)(?: [a-z-]+)?(?::\d+)?: (?:line \d+: )?)?(?:> |npm |__main__\.py: |unable to parse [a-z ]+: )?(?:(?:error(?: TS\d+)?|fatal|invalid usage):? +){0,2}/;
const QUOTED_WORD = /(?::| --)? +["'`‘]?-{0,2}([\w./][\w./:+-]*\w|\w)/;

/** Makes the pattern of a complaint that is followed by the rejected word. */
const complaint = ({ source }: RegExp): RegExp =>
  new RegExp(`${PREFIX.source}(?:${source})${QUOTED_WORD.source}`, "i");

/** Each pattern captures the program that complains, and then the rejected word. */
const PATTERNS: [UsageError["kind"], RegExp][] = [
  ["field", complaint(/unknown json field/)],
  [
    "flag",
    complaint(
      /(?:unknown|unrecogni[sz]ed|invalid|illegal|bad|unsupported|no such) (?:shorthand |command[- ]line |compiler |command or )?(?:flag|option|switch|argument|predicate)(?:s|\(s\))?/,
    ),
  ],
  [
    "flag",
    complaint(
      /flag provided but not defined|(?:unexpected|found) argument|the(?= \S+ option does not)|could not find an option (?:named|or flag)/,
    ),
  ],
  [
    "flag",
    /^(\w+): (?:option )?--?([\w-]+): (?:is unknown|(?:unknown|invalid) (?:option|primary))/,
  ],
  [
    "subcommand",
    complaint(
      /(?:unknown|unrecogni[sz]ed|invalid|no such) (?:sub)?command|(?:argument \S+ )?invalid choice|could not find (?:a )?command(?: named)?|command(?= \S+ is not defined)/,
    ),
  ],
  ["subcommand", /^(\w+): '([\w-]+)' is not a \w+ command/],
  ["subcommand", /^(go) ([\w-]+): unknown command/],
  ["program", complaint(/command not found/)],
  ["program", /^(\S*sh): (?:line \d+: |\d+: )?([\w./+-]+): (?:command )?not found$/],
];
/** Output that has none of these words has no usage error. */
const CUE =
  /unknown|unrecogni|invalid|illegal|bad |unsupported|no such|not found|not defined|argument|is not a|option does not|could not find/i;

/** Of a longer output, only the start and the end are read. */
const EDGE_LENGTH = 16 * 1024;
const MAX_FINGERPRINTS = 100;

/** Parses one line of output as a usage error. */
export function readUsageError(line: string): UsageError | undefined {
  for (const [kind, pattern] of PATTERNS) {
    const [, program, word] = pattern.exec(line.slice(0, 300)) ?? [];
    if (!word) continue;
    // The name before "command not found" is the shell's.
    return kind === "program"
      ? { kind, word: programOf(word) }
      : { kind, word, program: program && programOf(program) };
  }
  return undefined;
}

/** Returns the names of the flags in a word. `-la` may be the flag `la`, or `l` and `a`. */
export function flagNamesIn(word: string): string[] {
  const [, dashes, name] = /^(--?)(\w[\w.:-]*)/.exec(word) ?? [];
  if (!name) return [];
  return dashes === "-" && name.length <= 4 ? [...new Set([name, ...name])] : [name];
}

/** Returns the fields that a step asks for with `--json a,b`. */
export function jsonFieldsOf({ words }: ShellStep): string[] {
  return /(?:^| )--json[ =]([\w,]+)/.exec(words.join(" "))?.[1]?.split(",") ?? [];
}

/** Returns the words of a step that an error could reject or name. A flag starts with one dash. */
function rejectableWords(step: ShellStep): string[] {
  // Printed text is no program and no flag.
  if (/^(?:echo|printf)$/.test(step.words[0] ?? "")) return step.words.map(quotedWord);
  const names = step.words.filter((word) => /^[\w./~][\w./:+-]*$/.test(word)).slice(0, 8);
  return [
    ...names.map(programOf),
    ...step.words.flatMap(flagNamesIn).map((name) => `-${name}`),
    ...jsonFieldsOf(step),
  ];
}

/** Marks a text that the command prints itself. */
const quotedWord = (text: string): string => `"${text}"`;

const fingerprintOf = (word: string): string => checksum(word).slice(2, 7);

/**
 * Returns fingerprints of the words that an error could reject. They stand in for the command until
 * its result arrives, because a cursor holds no text.
 */
export function wordFingerprints(steps: ShellStep[]): string {
  return [...new Set(steps.flatMap(rejectableWords))].slice(0, MAX_FINGERPRINTS).map(fingerprintOf)
    .join(" ");
}

/** Returns whether the error rejects one of the words that have these fingerprints. */
export function rejectsOneOf({ kind, word }: UsageError, fingerprints: string): boolean {
  const has = (written: string): boolean => fingerprints.includes(fingerprintOf(written));
  if (kind !== "flag") return has(kind === "field" ? word : programOf(word));
  // An "unexpected argument" may also be an operand.
  return has(`-${word}`) || (word.length > 2 && has(programOf(word)));
}

/** Returns the first line of the output that rejects a word of the command, and what it rejects. */
export function findUsageError(
  output: string,
  fingerprints: string,
): UsageError & { line: string } | undefined {
  const text = output.length > 2 * EDGE_LENGTH
    ? `${output.slice(0, EDGE_LENGTH)}\n${output.slice(-EDGE_LENGTH)}`
    : output;
  if (!CUE.test(text)) return undefined;
  for (const rawLine of text.split("\n").filter((line) => CUE.test(line))) {
    const shown = stripInvisible(rawLine).replace(/[\s│]+$/, "");
    // Commit messages and diffs indent what they quote. Only pnpm and Symfony indent a complaint.
    const line = shown.replace(/^(?:\s(?=ERROR\s)|\s{2}(?=The "|Command ")|│ )/, "");
    const error = readUsageError(line.replace(/\s/g, " "));
    const isNamedRightly = !error?.program || fingerprints.includes(fingerprintOf(error.program));
    if (fingerprints.includes(fingerprintOf(quotedWord(line)))) continue;
    if (error && isNamedRightly && rejectsOneOf(error, fingerprints)) return { ...error, line };
  }
  return undefined;
}
