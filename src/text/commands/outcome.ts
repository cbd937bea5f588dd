/**
 * Works out the results of a shell line: pass or fail, commits made, pull requests opened, and
 * branch switches. Only turns with commands need this module, so hooks load it on demand.
 */
import { type CommandLine, LOOK_UP_PROGRAMS, programIndex, readPlainLine } from "./commands.ts";
import { findError } from "./error_line.ts";
import type { ShellHint } from "./shell_hint.ts";
import { findUsageError, rejectsOneOf, wordFingerprints } from "./usage_errors.ts";

export { commitSubjects } from "./commands.ts";
export { pullRequestsExpected, pullRequestsOpened } from "./pull_requests.ts";

/**
 * Returns a function that reads these lines, as `readCommandLine` does. The shell parser is loaded
 * only if a line is not plain.
 */
export async function loadReaderFor(
  calls: { line: string; shell?: ShellHint }[],
): Promise<(line: string, shell?: ShellHint) => CommandLine | undefined> {
  const plainLines = new Map<string, CommandLine>();
  for (const { line, shell } of calls) {
    const plainLine = readPlainLine(line, shell);
    if (!plainLine) return (await import("./shell.ts")).readCommandLine;
    plainLines.set(line, plainLine);
  }
  return (line) => plainLines.get(line);
}

/** What a line prints apart from the output of its jobs. */
export interface OutputTraits {
  /** The line also prints files or logs, which may quote a failure. */
  mayQuote?: boolean;
  /** The line ends by printing its last job's exit status, with `echo $?`. */
  echoesStatus?: boolean;
}

/**
 * Decides whether a line's real work succeeded, and gives the error line if it did not.
 *
 * `passed` is the host's report of the exit status, which can be wrong both ways. `npm test | tail`
 * exits with 0 although the tests fail, and `npm test | grep FAIL` exits with 1 although they pass.
 * `masks` says that the status could hide a job's failure, and then the output decides.
 */
export function judgeOutcome(
  { masks, endsInLookUp, mayQuote, echoesStatus }: OutputTraits & {
    masks?: boolean;
    endsInLookUp?: boolean;
  },
  passed: boolean,
  output: string,
): { ok: boolean; error?: string } {
  if (passed && !masks) return { ok: true };
  const { line, provesFailure } = findError(output, passed && mayQuote);
  if (echoesStatus && /(?:^|\n)[1-9]\d{0,2}\s*$/.test(output.slice(-20))) {
    return { ok: false, error: /^\d+$/.test(line ?? "") ? `Exit code ${line}` : line };
  }
  const isErrorFromLookUp = LOOK_UP_PROGRAMS.has(/^(\w+): /.exec(line ?? "")?.[1] ?? "") &&
    !/^cd: /.test(line ?? "");
  // `grep` exits with 1 when it finds nothing, which then becomes the status of the whole line.
  const foundNothing = masks && endsInLookUp && !/^Exit code:? (?!1\b)/.test(output);
  const ok = passed || foundNothing ? !provesFailure : !!endsInLookUp && isErrorFromLookUp;
  return { ok, error: ok ? undefined : line };
}

const PRINTS_TEXT =
  /^(?:cat|bat|head|tail|less|[ef]?grep|rg|ag|sed|awk|jq|git (?:diff|show|log|grep)|gh \w+ view|(?:docker(?: compose)?|kubectl) logs) /;

/**
 * Whether a line prints a file or a log that its own steps did not write, and so may quote an old
 * failure. `mvn test | tail; cat ci.log` does, and `mvn test > out.log; cat out.log` does not.
 */
function printsOtherText({ steps }: CommandLine): boolean {
  const written = steps.flatMap(({ words, redirects }) => [
    ...redirects.filter(({ operator }) => operator.includes(">")).map(({ file }) => file),
    ...words[0] === "tee" ? words.slice(-1) : [],
  ]);
  return steps.some(({ words, readsPipe, redirects }) =>
    !readsPipe && PRINTS_TEXT.test(words.join(" ")) &&
    !redirects.some(({ operator }) => /^>+$/.test(operator)) &&
    !words.some((word) => written.includes(word))
  );
}

export function outputTraitsOf(line: CommandLine): OutputTraits {
  const [job, last] = line.steps.slice(-2);
  const echoesStatus = last?.words.join(" ") === "echo $?" && job === line.jobs.at(-1)?.step;
  return { mayQuote: printsOtherText(line) || undefined, echoesStatus: echoesStatus || undefined };
}

/** What is needed to tell a line's own usage errors from those that its output only quotes. */
export interface UsageTraits {
  /** Fingerprints of the words of all the line's steps, and of the steps that are jobs. */
  words: string;
  jobWords: string;
  /** Whether the exit status could hide the failure of any step. */
  hidesStatus: boolean;
}

export function usageTraitsOf({ steps, jobs }: CommandLine): UsageTraits {
  return {
    words: wordFingerprints(steps),
    jobWords: wordFingerprints(jobs.map(({ step }) => step)),
    hidesStatus: steps.some(({ isStatusHidden }) => isStatusHidden),
  };
}

/**
 * Returns the line of output in which a program rejects the command's usage, and whether that
 * program is a job. `passed` is the host's report of success.
 */
export function judgeUsage(
  { words, jobWords, hidesStatus }: UsageTraits,
  passed: boolean,
  output: string,
): { error: string; isFromJob: boolean } | undefined {
  const found = passed && !hidesStatus ? undefined : findUsageError(output, words);
  if (!found) return undefined;
  const isFromJob = !LOOK_UP_PROGRAMS.has(found.program ?? "") && rejectsOneOf(found, jobWords);
  // The passing tests of a command-line tool log its complaints, perhaps about a common flag.
  const isLogged = isFromJob && passed && findError(output).showsSuccess;
  return isLogged ? undefined : { error: found.line, isFromJob };
}

/** Whether a line starts a test, build or other check with `&`, and ends without waiting for it. */
export function leavesCheckRunning({ steps, jobs }: CommandLine): boolean {
  return jobs.some(({ check, step }) => check && step.isBackground) &&
    !steps.some(({ words }) => words[0] === "wait");
}

/**
 * Returns the subjects of the commits that a line really made. `subjects` are those in the line
 * itself. Git prints a confirmation for each commit, which counts even if a later step failed. With
 * `mayQuoteOutput`, a subject that the line does not contain is taken from the confirmation.
 */
export function commitsMade(
  subjects: string[],
  passed: boolean,
  output: string,
  mayQuoteOutput: boolean,
): string[] {
  const confirmed = [...output.matchAll(/^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] (.+)/gm)]
    .map(([, subject = ""]) => subject);
  if (confirmed.length === 0) {
    return passed && !/nothing (?:added )?to commit|no changes added/.test(output)
      ? subjects.filter(Boolean)
      : [];
  }
  return confirmed.map((subject, at) => subjects[at] || (mayQuoteOutput ? subject : "")).filter(
    Boolean,
  );
}

/**
 * Returns the branch that a line switches this checkout to. The result is empty if only git's
 * output can settle it, because `git checkout x` may name a file. It is undefined if the line
 * switches nothing, or may run in another repository.
 */
export function branchSwitchedTo({ steps }: CommandLine): string | undefined {
  let branch: string | undefined;
  for (const { words } of steps) {
    if (/^(?:cd|pushd)$/.test(words[0] ?? "") && /^[/~$]|\.\./.test(words[1] ?? "~")) break;
    const [program, verb, ...rest] = words.slice(programIndex(words));
    if (program === "gh" && verb === "pr" && rest[0] === "checkout") branch = "";
    if (program !== "git" || (verb !== "switch" && verb !== "checkout")) continue;
    const createFlagIndex = rest.findIndex((word) => /^-q?[bBcC]$|^--create$/.test(word));
    const name = createFlagIndex >= 0
      ? rest[createFlagIndex + 1]
      : verb === "switch" && rest.every((word) => /^(?:-q|[^-].*)$/.test(word)) && rest.at(-1);
    branch = name && /^\w[\w./-]*$/.test(name) ? name : "";
  }
  return branch;
}

/** Returns the branch in the last "Switched to branch" message of git's output. */
export function branchInGitOutput(output: string): string | undefined {
  return [...output.matchAll(/^Switched to (?:a new |and reset )?branch '(\S+)'/gm)].at(-1)?.[1];
}
