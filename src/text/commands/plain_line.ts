/**
 * Splits the plainest shell lines without the shell parser, which takes a hook longer to load than
 * to run. About half of all turns with commands have only such lines, as in
 * `cd app && npm test 2>&1 | tail`. The steps are exactly those that `shell.ts` gives.
 */
import { isPowerShell } from "./powershell/detect.ts";
import type { ShellHint } from "./shell_hint.ts";
import type { ShellStep } from "./step.ts";

const MAX_LINE_LENGTH = 4096;

/**
 * Matches one token, and the spaces after it. The groups are a separator of commands, a redirection
 * and a word. A word has no expansion, no escape and no line break. `2>&1` has no group.
 */
const TOKEN =
  /(?:(&&|\|\|?|;)|2>&1(?![^ ;|])|(2?>>?)|((?:[\w%*+,./:=@~-]|'[^'\n]*'|"[^\n"$\\`]*")+)(?![^ &;|])) */y;

/** Matches a first word that is a keyword, sets a variable, or may be a shell that runs a script. */
const NEEDS_PARSER =
  /^(?:if|then|el(?:se|if)|fi|do|done|for|while|until|in|case|esac|function|select|coproc|time|alias|declare|export|local|readonly|typeset|eval|let)$|[='"]|sh|cmd/i;

const withoutQuotes = (word: string): string => word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2");

function emptyStep(pipedFrom?: ShellStep): ShellStep {
  const position = { readsPipe: !!pipedFrom, pipedFrom, isStatusHidden: false, isNested: false };
  return { words: [], rawWords: [], variables: [], redirects: [], subshell: "", ...position };
}

/** Returns a line's commands, or undefined if the line needs the shell parser. */
export function plainSteps(line: string, shell?: ShellHint): ShellStep[] | undefined {
  const isPosix = (shell ?? "posix") === "posix";
  if (!isPosix || line.length > MAX_LINE_LENGTH || isPowerShell(line, undefined)) return undefined;
  let step = emptyStep();
  const steps = [step];
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < line.length;) {
    const [token, separator, operator, word] = TOKEN.exec(line) ?? [];
    const isFirst = step.words.length === 0;
    if (!token || (isFirst && (!word || NEEDS_PARSER.test(word)))) return undefined;
    if (word) {
      step.words.push(withoutQuotes(word));
      step.rawWords.push(word);
    } else if (operator) {
      const rawFile = TOKEN.exec(line)?.[3];
      if (!rawFile) return undefined;
      step.redirects.push({ operator, file: withoutQuotes(rawFile), rawFile });
    } else if (separator) {
      const hiddenSteps = separator === "|" ? [step] : separator === "&&" ? [] : steps;
      for (const hidden of hiddenSteps) hidden.isStatusHidden = true;
      steps.push(step = emptyStep(separator === "|" ? step : undefined));
    }
  }
  return step.words.length > 0 ? steps : undefined;
}
