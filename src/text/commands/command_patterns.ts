/**
 * Tests whether a shell line runs a command that matches a trap's pattern, such as `npm run seed*`.
 */
import { REDACTED_MARK } from "../redact.ts";
import { parseShellSteps } from "./shell.ts";
import { programOf } from "./commands.ts";
import { FILLER_VERB, invocationsOf, possibleVerbIndexes } from "./invocations.ts";
import { TAKES_PARAMETERS } from "./powershell/cmdlets.ts";
import type { ShellHint } from "./shell_hint.ts";

const EXTENSION = /\.[a-z]\w*$/i;
/** Matches the start of a path that does not depend on the working folder: `/`, `~`, `$`, `C:/`. */
const ABSOLUTE_PATH = /^(?:[/~$]|[a-z]:[/\\])/i;
const MESSAGE_FLAG = /^(?:-[a-z]*m|--message)$/;

/**
 * Matches a word against a pattern in which `*` is any text. Each literal part is searched for
 * once, without backtracking, so no pattern can be slow.
 */
function matchesWildcard(pattern: string, word: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return word === first;
  let at = word.startsWith(first) ? first.length : -1;
  for (const piece of rest) {
    const index = at < 0 ? -1 : word.indexOf(piece, at);
    at = index < 0 ? -1 : index + piece.length;
  }
  return at >= 0 && word.length - last.length >= at && word.endsWith(last);
}

/**
 * Returns a path's segments, last first, back to the nearest `..`, `~` or variable.
 * `$HOME/shop/run.sh` gives `run.sh` and `shop`.
 */
function segmentsFromEnd(path: string): string[] {
  const names = path.split(/[/\\]/).filter((name) => name !== "" && name !== ".").reverse();
  const unknown = names.findIndex((name) => /^(?:\.\.$|[~$])/.test(name));
  return unknown < 0 ? names : names.slice(0, unknown);
}

/**
 * Whether a path's parent folders match the pattern's, as far as both have them. For an absolute
 * pattern only the innermost folder is compared, because the checkout is elsewhere on another
 * machine, and a `bin` folder is not compared at all.
 */
function foldersAgree(pattern: string, path: string): boolean {
  const folders = segmentsFromEnd(pattern).slice(1);
  const wanted = ABSOLUTE_PATH.test(pattern)
    ? folders.slice(0, 1).filter((name) => !/^s?bin$/.test(name))
    : folders;
  return segmentsFromEnd(path).slice(1, wanted.length + 1).every((name, at) =>
    matchesWildcard(wanted[at] ?? "", name)
  );
}

/**
 * Whether a word names the pattern's program, apart from `.exe`, `@version` and omitted folders.
 */
function matchesProgram(pattern: string, word: string): boolean {
  if (matchesWildcard(pattern, word)) return true;
  const name = programOf(pattern);
  // Without this check, `scripts/*` would match every program on the PATH.
  if (name.startsWith("*") && name !== pattern && segmentsFromEnd(word).length < 2) return false;
  return matchesWildcard(name, programOf(word).replace(/(?<=.)@.*/, "")) &&
    foldersAgree(pattern, word);
}

/**
 * Matches an operand, which may be a path: `manage.py` matches `/srv/shop/manage.py`, and `dist`
 * matches `./dist`.
 */
function matchesOperand(pattern: string, word: string): boolean {
  if (matchesWildcard(pattern, word)) return true;
  const [name = "", ...folders] = segmentsFromEnd(pattern);
  const [wordName = "", ...wordFolders] = segmentsFromEnd(word);
  if (/^[-*]|^$/.test(name) || word.startsWith("-") || !matchesWildcard(name, wordName)) {
    return false;
  }
  // A word such as `origin/main` is not a path to `main`.
  const isLongerPath = !ABSOLUTE_PATH.test(pattern) && wordFolders.length >= folders.length &&
    (ABSOLUTE_PATH.test(word) || word.startsWith("./"));
  return (isLongerPath || EXTENSION.test(name)) && foldersAgree(pattern, word);
}

/**
 * Whether any word matches the pattern. `--to` matches `--to=12`, and `-rf` matches `-fr` and
 * `-r -f`.
 */
function hasArgument(pattern: string, words: string[]): boolean {
  const letters = words.filter((word) => /^-[a-z]+$/i.test(word)).join("");
  if (/^-[a-z]+$/i.test(pattern) && [...pattern].every((letter) => letters.includes(letter))) {
    return true;
  }
  return words.some((word) =>
    matchesOperand(pattern, word) ||
    (word.startsWith("--") && word.split("=").some((part) => matchesWildcard(pattern, part)))
  );
}

/**
 * Whether a command's words match a pattern's words. The program and the verb (subcommand) must be
 * in position. The pattern's other words may appear anywhere among the arguments. For example,
 * `git push --force` matches `git -C shop push origin --force`.
 */
function matchesCommand([name = "", ...wanted]: string[], words: string[]): boolean {
  if (!matchesProgram(name, words[0] ?? "")) return false;
  // The pattern `script/test` must not match the `test` of `npm test`, or the shell's `test`.
  const isProjectScript = wanted.length === 0 && /[/\\]/.test(name) && !ABSOLUTE_PATH.test(name) &&
    !EXTENSION.test(name);
  if (isProjectScript && !/[/\\]/.test(words[0] ?? "")) return false;
  const [verb, ...rest] = wanted.filter((patternWord, index) =>
    index > 0 || !FILLER_VERB.test(patternWord) || !wanted[1]
  );
  if (verb === undefined) return true;
  // Ignore the text of a `-m` message, unless the pattern has that flag, as `python -m pytest`
  // does.
  const asksForMessage = wanted.some((word) => MESSAGE_FLAG.test(word));
  const args = words.slice(1).filter((_, at) =>
    asksForMessage || !MESSAGE_FLAG.test(words[at] ?? "")
  );
  const hasAll = (patterns: string[]): boolean =>
    patterns.every((pattern) => hasArgument(pattern, args));
  if (verb.startsWith("-") || verb === "*") return hasAll([verb, ...rest]);
  return possibleVerbIndexes(words, 1).some((index) => matchesOperand(verb, words[index] ?? "")) &&
    hasAll(rest);
}

/** Lowers the case of the words whose case Windows ignores: a program's own flags are left alone. */
function foldCase(words: string[]): string[] {
  const foldsAll = TAKES_PARAMETERS.test(words[0] ?? "");
  return words.map((word, at) =>
    foldsAll || at === 0 || /[/\\]|\.[a-z]\w*$/i.test(word) ? word.toLowerCase() : word
  );
}

/**
 * Spells the parameters of a cmdlet or a script as the pattern does, because either side may shorten
 * a name: `-r` and `-Recurse:$true` become `-recurse`. Returns undefined if a parameter is missing.
 */
function withParametersOf(wanted: string[], args: string[]): string[] | undefined {
  const wantedWords = foldCase(wanted);
  const names = wantedWords.filter((word) => /^-[a-z]\w*$/.test(word));
  const spelt = args.flatMap((word) => {
    const [, given, value] = /^(-[a-z]\w*)(?::(.+))?$/.exec(word.toLowerCase()) ?? [];
    if (!given || value === "$false" || wantedWords.includes(word.toLowerCase())) return word;
    const name = names.find((name) => name.startsWith(given) || given.startsWith(name));
    return name ? [name, ...value ? [value] : []] : word;
  });
  return names.every((name) => spelt.some((word) => word.toLowerCase() === name))
    ? spelt
    : undefined;
}

/** Like `matchesCommand`, for PowerShell, which ignores case and finds a script without `.ps1`. */
function matchesWindowsCommand(wanted: string[], [program = "", ...given]: string[]): boolean {
  const args = TAKES_PARAMETERS.test(wanted[0] ?? "") ? withParametersOf(wanted, given) : given;
  if (!args) return false;
  const otherSpelling = /[/\\][^./\\]+$/.test(program)
    ? `${program}.ps1`
    : program.replace(/\.ps1$/i, "");
  return [program, otherSpelling].some((spelling) =>
    matchesCommand(wanted, [spelling, ...args]) ||
    matchesCommand(foldCase(wanted), foldCase([spelling, ...args]))
  );
}

/**
 * Splits a pattern into words. Returns undefined unless the pattern is one simple command. A secret
 * that was redacted when the pattern was saved becomes a `*`.
 */
export function patternWords(pattern: string, shell?: ShellHint): string[] | undefined {
  const [step, ...more] = parseShellSteps(pattern.replaceAll(REDACTED_MARK, "*"), shell);
  const words = step?.launchers?.[0] ?? step?.words;
  const isOneCommand = more.every(({ launchers }) => launchers?.[0] === words);
  return isOneCommand && words?.[0]?.replaceAll("*", "") ? words : undefined;
}

/** Returns a function that tests a pattern against the line. The line is parsed only once. */
export function commandMatcherFor(line: string, shell?: ShellHint): (pattern: string) => boolean {
  const invocations = invocationsOf(line, shell);
  const matches = (wanted: string[] | undefined): boolean =>
    !!wanted &&
    invocations.some(({ words, isWindows }) =>
      (isWindows ? matchesWindowsCommand : matchesCommand)(wanted, words)
    );
  // A pattern does not say which shell its author uses, so a backslash may also divide a path.
  return (pattern) =>
    matches(patternWords(pattern)) ||
    (pattern.includes("\\") && matches(patternWords(pattern, "windows")));
}
