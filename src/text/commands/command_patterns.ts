/** Whether a shell line runs a command that a trap names. */
import { MARK } from "../redact.ts";
import { stepsOf } from "./shell.ts";
import { programOf } from "./commands.ts";
import { FILLER, invocationsOf, verbPlaces } from "./invocations.ts";

const EXTENSION = /\.[a-z]\w*$/i;
/** The start of a path that does not depend on the working folder. */
const ABSOLUTE = /^(?:[/~$]|[a-z]:[/\\])/i;
const MESSAGE_FLAG = /^(?:-[a-z]*m|--message)$/;

/** `*` stands for any text. Each piece is looked for once, so no pattern can take long. */
function fits(pattern: string, word: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return word === first;
  let at = word.startsWith(first) ? first.length : -1;
  for (const piece of rest) {
    const found = at < 0 ? -1 : word.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && word.length - last.length >= at && word.endsWith(last);
}

/** The names in a path, from its end, as far back as they are known. */
function namesIn(path: string): string[] {
  const names = path.split(/[/\\]/).filter((name) => name !== "" && name !== ".").reverse();
  const unknown = names.findIndex((name) => /^(?:\.\.$|[~$])/.test(name));
  return unknown < 0 ? names : names.slice(0, unknown);
}

/**
 * Whether a file's folders agree with the pattern's, as far as both name them. Of an absolute
 * pattern only the last folder counts, since a checkout lies elsewhere on another machine, and a
 * `bin` folder does not count at all.
 */
function foldersAgree(pattern: string, path: string): boolean {
  const folders = namesIn(pattern).slice(1);
  const wanted = ABSOLUTE.test(pattern)
    ? folders.slice(0, 1).filter((name) => !/^s?bin$/.test(name))
    : folders;
  return namesIn(path).slice(1, wanted.length + 1).every((name, at) =>
    fits(wanted[at] ?? "", name)
  );
}

function fitsProgram(pattern: string, word: string): boolean {
  if (fits(pattern, word)) return true;
  const name = programOf(pattern);
  // `scripts/*` would otherwise stand for every program on the PATH.
  if (name.startsWith("*") && name !== pattern && namesIn(word).length < 2) return false;
  return fits(name, programOf(word).replace(/(?<=.)@.*/, "")) && foldersAgree(pattern, word);
}

/** An operand may be a path too: `manage.py` fits `/srv/shop/manage.py`, and `dist` fits `./dist`. */
function fitsOperand(pattern: string, word: string): boolean {
  if (fits(pattern, word)) return true;
  const [name = "", ...folders] = namesIn(pattern);
  const [given = "", ...givenFolders] = namesIn(word);
  if (/^[-*]|^$/.test(name) || word.startsWith("-") || !fits(name, given)) return false;
  // A word such as `origin/main` is no path to `main`.
  const isLongerPath = !ABSOLUTE.test(pattern) && givenFolders.length >= folders.length &&
    (ABSOLUTE.test(word) || word.startsWith("./"));
  return (isLongerPath || EXTENSION.test(name)) && foldersAgree(pattern, word);
}

/** `--to` fits `--to=12`, and `-rf` fits `-fr` and `-r -f`. */
function hasArgument(pattern: string, words: string[]): boolean {
  const letters = words.filter((word) => /^-[a-z]+$/i.test(word)).join("");
  if (/^-[a-z]+$/i.test(pattern) && [...pattern].every((one) => letters.includes(one))) return true;
  return words.some((word) =>
    fitsOperand(pattern, word) ||
    (word.startsWith("--") && word.split("=").some((part) => fits(pattern, part)))
  );
}

function matches([name = "", ...wanted]: string[], words: string[]): boolean {
  if (!fitsProgram(name, words[0] ?? "")) return false;
  // A lone `script/test` is not the `test` of `npm test` or of the shell.
  const isOwnScript = wanted.length === 0 && /[/\\]/.test(name) && !ABSOLUTE.test(name) &&
    !EXTENSION.test(name);
  if (isOwnScript && !/[/\\]/.test(words[0] ?? "")) return false;
  const [verb, ...rest] = wanted.filter((one, place) =>
    place > 0 || !FILLER.test(one) || !wanted[1]
  );
  if (verb === undefined) return true;
  // A message is only text, unless the pattern asks for that flag, as `python -m pytest` does.
  const asksForMessage = wanted.some((word) => MESSAGE_FLAG.test(word));
  const args = words.slice(1).filter((_, at) =>
    asksForMessage || !MESSAGE_FLAG.test(words[at] ?? "")
  );
  const hasAll = (patterns: string[]): boolean =>
    patterns.every((pattern) => hasArgument(pattern, args));
  if (verb.startsWith("-") || verb === "*") return hasAll([verb, ...rest]);
  return verbPlaces(words, 1).some((place) => fitsOperand(verb, words[place] ?? "")) &&
    hasAll(rest);
}

/**
 * A pattern's words, or undefined if it is not one simple command. A secret that was redacted when
 * the pattern was saved stands for any text.
 */
export function patternWords(pattern: string): string[] | undefined {
  const [step, ...more] = stepsOf(pattern.replaceAll(MARK, "*"));
  return more.length === 0 && step?.words[0]?.replaceAll("*", "") ? step.words : undefined;
}

/** A test for patterns. The line is parsed once, however many are tried. */
export function runsCommand(line: string): (pattern: string) => boolean {
  const invocations = invocationsOf(line);
  return (pattern) => {
    const wanted = patternWords(pattern);
    return !!wanted && invocations.some((words) => matches(wanted, words));
  };
}
