/** Finds the one line of a command's output that says why the command failed. */
import { stripInvisible } from "../sanitise.ts";

/**
 * Lines that a tool prints only when it fails, and that name the cause:
 * `app.ts(3,1): error TS2304`, `TypeError: x is undefined`, `--- FAIL: TestCart`.
 */
const SPECIFIC_ERROR = new RegExp(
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

/**
 * A runner's closing summary, which shows that something failed but not why: `BUILD FAILED`,
 * `Tests: 2 failed`, `exit code 1`.
 */
const FAILURE_SUMMARY = new RegExp(
  [
    /^(?:FAIL(?:ED|URE)?\b|BUILD FAIL|make(?:\[\d+\])?: \*\*\*|ERROR task failed|Failed: +\S+#|test result: FAILED)/,
    /^npm (?:ERR!|error)(?:$| +(?:code|errno|path|command|syscall|signal|(?:in )?workspace|(?:at )?location|Lifecycle|Test failed|Exit status|Failed at|This is probably|A complete log|To see a list|npm run|\S+@\d|\/))/,
    /^(?:ELIFECYCLE|ERR_PNPM_RECURSIVE|husky - .* failed|Traceback \(most)/,
    /^(?:error|ERROR):? +(?:script "|Command failed|could not compile|test failed|run failed|command finished|Recipe|failed to push)/,
    /^(?:[=✖×✗ ]*|Tests?:? +|Test (?:Files|Suites):? +|Found |Failed: +)(?:\d+ pass\w*,? *\|? *)?[1-9]\d* (?:fail(?:ed|ing|ures?)?|errors?|issues?:|problems? \([1-9])(?:\W|$)/,
    /^\d+ (?:examples?|(?:doc)?tests?|runs?|specs?),.* [1-9]\d* (?:failures?|errors?)\b/,
    /^[= ]*(?:tests finished:.* [1-9]\d* (?:failed|exceptions?)\b|no tests ran\b)|^evaluation failed :\(/,
    /^(?:FAILURES!|Failed! |Build FAILED|\*\* \w+ FAILED|.{0,30}Some tests failed)/,
    /^(?:exit(?: code| status)?|EXIT(?:_CODE)?|rc)[:= ]+[1-9]\d*$/,
  ].map(({ source }) => source).join("|"),
);

/** Lines with which a shell, an interpreter or a build tool says that it could not start a job. */
const START_FAILURE = new RegExp(
  [
    /^(?:\S*\b(?:ba|z|da)?sh|\(eval\)):(?: line)? ?(?:\d+: )?(?:[^\s:]+: (?:No such file or directory|cannot execute|\S+ bad interpreter)|(?:no such file or directory|permission denied): \S)/,
    /^(?:.{1,200}: )?(?:The term )?'[^']+' is not recognized as |^.{1,200}: File .* cannot be loaded/,
    /^(?:env|timeout): .*: No such file or directory$|^\S*ruby[\d.]*: .*\(LoadError\)$/,
    /^\S*python[\d.]*(?:\.exe)?: can't open file |^Could not open input file: /,
    /^(?:MSBUILD|CSC|\S+\.(?:\w+proj|sln)) ?: error [A-Z]+\d+|^Couldn't find a project to run/,
    /^Could not (?:find gem '|find \S+.* in (?:locally installed gems|any of the sources)|locate Gemfile)|^bundler: (?:command not found|failed to load)/,
    /^(?:PHP )?(?:Fatal|Parse) error: |^ERROR: file or directory not found|^go: (?:cannot find main module|go\.mod file not found)/,
  ].map(({ source }) => source).join("|"),
);

/** Counts and notices of failed tests and goals. A retry or a later step may still succeed. */
const FAILURE_REPORT = new RegExp(
  [
    /^(?:\[ERROR\] )?Tests run: \d+,.* (?:Failures|Errors): [1-9]/,
    /^\[ERROR\] (?:Failed to execute goal |COMPILATION ERROR|The goal you specified |-> \[Help 1\]|Re-run Maven |\[Help 1\] http)/,
    /^ERRORS!$|^Tests: \d+, Assertions: \d+,.* (?:Errors|Failures): [1-9]|^\[ERROR\] Found [1-9]\d* errors?/,
    /^\d+ tests completed, [1-9]\d* failed|^(?:rake|rails) aborted!$|^\d+ files? inspected, [1-9]\d* offenses? detected(?!.* corrected)/,
  ].map(({ source }) => source).join("|"),
);

/**
 * A runner's summary of success, such as `12 passed`. Errors in such an output were logged on
 * purpose.
 */
const SUCCESS_SUMMARY =
  /^(?:0 fail|ok\s|PASS\b|test result: ok|BUILD SUCCESS|OK(?: \(|$)|[= ]*\d+ passed\b|Tests?:? +\d+ passed|\d+ passing|\d+ \w+,.* 0 failures|Passed! |(?:exit(?: code| status)?|EXIT(?:_CODE)?|rc)[:= ]+0$)/;

/** Words that suggest an error in a line of any format. */
const ERROR_WORDS =
  /\b(?:error|fail(?:ed|ure)?|fatal|cannot|can't|could not|unable|denied|invalid|unknown|unexpected|not found|no such|missing|refused|timed out|not a|must|required)\b|^[✖×✗❌]/i;
/** Lines that are never the error: warnings, stack frames, echoed commands, passing tests. */
const NOISE =
  /^(?:warn(?:ing)?\b|hint:|at |[$>] |\+ +(?:CategoryInfo|FullyQualifiedErrorId|~)|\(pass\)|[✓✔]|ok\s|=== RUN|--- PASS|Exit code:? \d|\d+ \|)|\b0 (?:errors?|fail)|\[[\d.]+m?s\]$/i;

/**
 * The carets, notes and footer that rustc, gcc and clang print below an error line. They mean
 * little alone, so if `tail` has cut the error line off, the compiler's summary is taken.
 */
const DIAGNOSTIC_DETAIL =
  /^(?:\|[ |_/]*[-^~]|\|$|[\^~]+(?: |$)|--> |= (?:note|help):|help: |For more information about (?:this|an) error|Some errors have detailed)/;
/** What a log or `grep -n` has put before one of rustc's error lines. */
const BEFORE_RUST_ERROR = /^.{1,200}?(?<!:\d+: )(?=error\[E\d{4}\]: )/;

/** Of a longer output, only the start and the end are read. */
const MAX_OUTPUT_LENGTH = 96 * 1024;
const TAIL_LINE_COUNT = 25;

/**
 * Splits output into lines, without colour codes and a task runner's prefix of a name or a time.
 */
function linesOf(output: string): string[] {
  const text = output.length > MAX_OUTPUT_LENGTH
    ? `${output.slice(0, MAX_OUTPUT_LENGTH / 2)}\n${output.slice(-MAX_OUTPUT_LENGTH / 2)}`
    : output;
  return stripInvisible(text).split("\n").map((line) =>
    line.trim().replace(/^(?:\[(?!ERROR)[\w:. -]{1,40}\] +|@?[\w/.-]{1,60}:[a-z:-]{2,30}: +)/, "")
      .replace(BEFORE_RUST_ERROR, "")
  ).filter((line) => line !== "");
}

export interface ErrorLine {
  /** The line that best explains a failure. It is not truncated, and not yet redacted. */
  line?: string;
  /** Whether the output alone proves a failure, whatever the exit status. */
  provesFailure: boolean;
  /** Whether the output has a runner's summary of success, and none of failure. */
  showsSuccess: boolean;
}

/**
 * Picks the error line. In order of preference it is a line that names a cause, a line with an
 * error word, the runner's summary, or the last line. `mayQuote` says that the output includes the
 * text of files or logs, so that only the surest lines prove a failure.
 */
export function findError(output: string, mayQuote = false): ErrorLine {
  const lines = linesOf(output);
  const isFailureSummary = (line: string): boolean => FAILURE_SUMMARY.test(line.slice(0, 300));
  const isSpecific = (line: string): boolean =>
    SPECIFIC_ERROR.test(line.slice(0, 300)) && !isFailureSummary(line);
  // A Go test's log lines start with a file and a line number, just as its failures do.
  const isTestLog = (line: string): boolean =>
    /^[^\s:]+\.go:\d+: /.test(line) && !ERROR_WORDS.test(line) &&
    !/\b(?:want|expected|got)\b/.test(line);
  const summary = lines.find(isFailureSummary);
  // Python prints the cause last, and most other tools print it first.
  const specific = summary?.startsWith("Traceback")
    ? lines.findLast((line) => /^[\w.]+(?:Error|Exception|Exit)\b/.test(line))
    : lines.find((line) => isSpecific(line) && !isTestLog(line));
  const candidates = lines.filter((line) =>
    !NOISE.test(line) && !DIAGNOSTIC_DETAIL.test(line) && !isFailureSummary(line)
  );
  const hasErrorWord = (line: string): boolean => ERROR_WORDS.test(line.slice(0, 300));
  // Prefer the last lines: an error word far above the end is often from a step that passed.
  const likely = candidates.slice(-TAIL_LINE_COUNT).find(hasErrorWord) ??
    candidates.findLast(hasErrorWord);
  const hasSuccessSummary = lines.some((line) => SUCCESS_SUMMARY.test(line));
  const ownLine = (pattern: RegExp): string | undefined =>
    mayQuote ? undefined : lines.find((line) => pattern.test(line.slice(0, 300)));
  const cause = specific ?? ownLine(START_FAILURE);
  return {
    line: cause ?? likely ?? summary ?? candidates.at(-1),
    provesFailure: !!summary || (!hasSuccessSummary && !!(cause ?? ownLine(FAILURE_REPORT))),
    showsSuccess: hasSuccessSummary && !summary,
  };
}

/** Whether a line only says that something failed, and would be the same for any cause. */
export function isGenericFailureLine(line: string): boolean {
  return FAILURE_SUMMARY.test(line) &&
    !/\bscript\b.*(?:not found|missing)|Missing script|No rule/i.test(line) &&
    !SPECIFIC_ERROR.test(line.replace(/^(?:error|ERROR):? .*/, ""));
}
