/** The one line of a command's output that says why it failed. */
import { visible } from "../sanitise.ts";

/** Lines that a tool prints only when it fails, and that name the cause. */
const SPECIFIC = new RegExp(
  [
    /^(?:\S+[:(]\d+[:,]\d+\)?:? *(?:- )?)(?:fatal )?error\b/,
    /^\S+\.(?:go|py|rb|c|cc|cpp|java|kt|cs):\d+:(?:\d+:)? (?!warning|note)\S/,
    /^\d+:\d+ +error\b/,
    /^(?:error|fatal|panic)(?:\[\w+\]| TS\d+| [A-Z]+\d+)?: \S/,
    /^(?:E {2,}|Uncaught |Caused by: )?(?:\w+\.)*\w*(?:Error|Exception)(?: \[\w+\])?: \S/,
    /^(?:--- FAIL: |FAILED \S+::|\(fail\) |thread '.*' panicked|CONFLICT \(|! \[(?:remote )?rejected\])/,
    /^(?:FAIL +\S+\.\w+\b|E {2,}assert |make(?:\[\d+\])?: \*\*\* No rule|npm (?:ERR!|error) Missing script)/,
    /^(?:\S+: ){0,3}(?:command not found|Permission denied)|: (?:command )?not found$/,
    /^(?:\[ERROR\] \S+:\[\d|e: \S+:\d|\*\* \([\w.]+\) |Failure\/Error: |Failed asserting |\S+: No module named )/,
    /^ERR_PNPM_(?!RECURSIVE)|^Cannot find (?:module|package) |^Segmentation fault/,
  ].map(({ source }) => source).join("|"),
);

/** A runner's last word: it shows that something failed, and not what. */
const VERDICT = new RegExp(
  [
    /^(?:FAIL(?:ED|URE)?\b|BUILD FAIL|make(?:\[\d+\])?: \*\*\*|ERROR task failed|Failed: +\S+#|test result: FAILED)/,
    /^npm (?:ERR!|error)(?:$| +(?:code|errno|path|command|syscall|signal|(?:in )?workspace|(?:at )?location|Lifecycle|Test failed|Exit status|Failed at|This is probably|A complete log|To see a list|npm run|\S+@\d|\/))/,
    /^(?:ELIFECYCLE|ERR_PNPM_RECURSIVE|husky - .* failed|Traceback \(most)/,
    /^(?:error|ERROR):? +(?:script "|Command failed|could not compile|test failed|run failed|command finished|Recipe|failed to push)/,
    /^(?:[=✖×✗ ]*|Tests?:? +|Test (?:Files|Suites):? +|Found |Failed: +)(?:\d+ pass\w*,? *\|? *)?[1-9]\d* (?:fail(?:ed|ing|ures?)?|errors?|issues?:|problems? \([1-9])(?:\W|$)/,
    /^\d+ (?:examples?|(?:doc)?tests?|runs?|specs?),.* [1-9]\d* (?:failures?|errors?)\b/,
    /^(?:FAILURES!|Failed! |Build FAILED|\*\* \w+ FAILED|.{0,30}Some tests failed)/,
    /^(?:exit(?: code| status)?|EXIT(?:_CODE)?|rc)[:= ]+[1-9]\d*$/,
  ].map(({ source }) => source).join("|"),
);

/** A runner's word that all is well. Errors above it are what the tests logged on purpose. */
const ALL_WELL =
  /^(?:0 fail|ok\s|PASS\b|test result: ok|BUILD SUCCESS|OK(?: \(|$)|[= ]*\d+ passed\b|Tests?:? +\d+ passed|\d+ passing|\d+ \w+,.* 0 failures|Passed! |(?:exit(?: code| status)?|EXIT(?:_CODE)?|rc)[:= ]+0$)/;

const LIKELY =
  /\b(?:error|fail(?:ed|ure)?|fatal|cannot|can't|could not|unable|denied|invalid|unknown|unexpected|not found|no such|missing|refused|timed out|not a|must|required)\b|^[✖×✗❌]/i;
const NOISE =
  /^(?:warn(?:ing)?\b|hint:|at |[$>] |\(pass\)|[✓✔]|ok\s|=== RUN|--- PASS|Exit code:? \d|\d+ \|)|\b0 (?:errors?|fail)|\[[\d.]+m?s\]$/i;

const LONGEST_READ = 96 * 1024;
const LAST_LINES = 25;

/** Lines without colours, or the name or time that a task runner puts in front. */
function linesOf(output: string): string[] {
  const text = output.length > LONGEST_READ
    ? `${output.slice(0, LONGEST_READ / 2)}\n${output.slice(-LONGEST_READ / 2)}`
    : output;
  return visible(text).split("\n").map((line) =>
    line.trim().replace(/^(?:\[(?!ERROR)[\w:. -]{1,40}\] +|@?[\w/.-]{1,60}:[a-z:-]{2,30}: +)/, "")
  ).filter((line) => line !== "");
}

export interface Finding {
  /** The line, whole and not yet redacted. */
  line?: string;
  /** Whether the output shows a failure by itself, whatever the exit status. */
  isSure: boolean;
}

export function findError(output: string): Finding {
  const lines = linesOf(output);
  const isVerdict = (line: string): boolean => VERDICT.test(line.slice(0, 300));
  const isSpecific = (line: string): boolean =>
    SPECIFIC.test(line.slice(0, 300)) && !isVerdict(line);
  // A test's own log lines start with a place in a file, as its failures do.
  const isLogged = (line: string): boolean =>
    /^[^\s:]+\.go:\d+: /.test(line) && !LIKELY.test(line) &&
    !/\b(?:want|expected|got)\b/.test(line);
  const verdict = lines.find(isVerdict);
  // Python names its cause last, and most other tools first.
  const specific = verdict?.startsWith("Traceback")
    ? lines.findLast((line) => /^[\w.]+(?:Error|Exception|Exit)\b/.test(line))
    : lines.find((line) => isSpecific(line) && !isLogged(line));
  const plain = lines.filter((line) => !NOISE.test(line) && !isVerdict(line));
  const isLikely = (line: string): boolean => LIKELY.test(line.slice(0, 300));
  // Far above the end, such words are more often from a step that passed.
  const likely = plain.slice(-LAST_LINES).find(isLikely) ?? plain.findLast(isLikely);
  const allWell = lines.some((line) => ALL_WELL.test(line));
  return {
    line: specific ?? likely ?? verdict ?? plain.at(-1),
    isSure: !!verdict || (!!specific && !allWell),
  };
}

/** Whether a line says only that something failed, as it would for any cause. */
export function isBareVerdict(line: string): boolean {
  return VERDICT.test(line) &&
    !/\bscript\b.*(?:not found|missing)|Missing script|No rule/i.test(line) &&
    !SPECIFIC.test(line.replace(/^(?:error|ERROR):? .*/, ""));
}
