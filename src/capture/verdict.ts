/**
 * Decides whether a tool call succeeded, from the status that the host reports and from the
 * command's output.
 */
import type {
  judgeOutcome,
  judgeUsage,
  OutputTraits,
  UsageTraits,
} from "../text/commands/outcome.ts";
import type { PullRequestsExpected } from "../text/commands/pull_requests.ts";
import type { ToolResult } from "../hosts/shared/transcripts/turns.ts";
import { LIMITS } from "../system/limits.ts";

/**
 * The facts about a call that are needed to judge its result. They are stored in the cursor, so
 * they contain no text.
 */
export interface CallTraits extends OutputTraits {
  /** The call asks the user a question. */
  asks?: boolean;
  /** The call is a shell command. */
  runs?: boolean;
  /** The outcome was stored as unknown, and the host may still report it. */
  isUnsettled?: boolean;
  /** The host's last report was that the command is still running. */
  isRunning?: boolean;
  /**
   * The command line does real work, such as a build or a test, and does not only look things up.
   */
  works?: boolean;
  /** The exit status could hide a failure, as in `npm test | tail`. */
  masks?: boolean;
  /**
   * The exit status could be that of a look-up such as `grep`, which fails when it finds nothing.
   */
  endsInLookUp?: boolean;
  /** The command line ends while a check that it started is still running. */
  detaches?: boolean;
  /** What is needed to find a usage error in the output. */
  usage?: UsageTraits;
  /** The command line makes a git commit. */
  commits?: boolean;
  /** The call opens pull requests, whose addresses it has not printed yet. */
  opens?: PullRequestsExpected;
  /** The command line may change the branch of the session's own checkout. */
  switches?: boolean;
}

export interface Verdict {
  /** Undefined where the outcome is unknown. */
  ok?: boolean;
  /** The line that says why the command failed. */
  error?: string;
  /** Set when the output shows a failure although the host reported success. */
  wasHidden?: boolean;
  /**
   * Set when the call was cancelled, or when only a look-up beside the line's real work failed.
   */
  isExcused?: boolean;
}

/**
 * Whether the result only announces that a running command has ended. A later poll may bring the
 * output.
 */
export function isCompletionNotice(
  { output, cancelled }: ToolResult,
  { isRunning }: CallTraits,
): boolean {
  return !!isRunning && output === undefined && !cancelled;
}

/**
 * Prepends a command's earlier output to its latest output. A leading "Exit code N" line stays
 * first.
 */
export function prependEarlierOutput(output: string, earlier: string | undefined): string {
  const [status = ""] = /^Exit code -?\d+\n?/.exec(output) ?? [];
  return earlier
    ? `${status}${earlier.slice(-LIMITS.message)}\n${output.slice(status.length)}`
    : output;
}

/** The judges of shell lines, which load with the shell parser. */
interface ShellJudges {
  judgeOutcome: typeof judgeOutcome;
  judgeUsage: typeof judgeUsage;
}

/** Judges a call by its status, and by what the output shows about the line's real work. */
function judgeWork(
  result: ToolResult,
  traits: CallTraits,
  output: string,
  judgeLine: typeof judgeOutcome | undefined,
): Verdict {
  const { outcome, cancelled, unfinished, isCommandResult } = result;
  const hasNoOutput = isCompletionNotice(result, traits);
  // A reported success is not always proof. After a pipe, for example, exit code 0 needs the output
  // too.
  const lacksProof = (traits.runs && !isCommandResult) || traits.detaches ||
    (hasNoOutput && traits.masks);
  const reportedOk = outcome === "failed"
    ? false
    : outcome === "passed" && !lacksProof
    ? true
    : undefined;
  if (cancelled) return { ok: !!reportedOk, isExcused: true };
  if (!traits.works || unfinished || !judgeLine) return { ok: reportedOk };
  // Where the host gives no status, the output can still show a failure, as it does after a pipe.
  const masks = traits.masks || reportedOk === undefined;
  const endsInLookUp = traits.endsInLookUp && !hasNoOutput;
  const { ok, error } = judgeLine(
    { ...traits, masks, endsInLookUp },
    reportedOk !== false,
    output,
  );
  if (ok && reportedOk === undefined) return {};
  return { ok, error, wasHidden: reportedOk && !ok, isExcused: ok && !reportedOk };
}

/**
 * Judges a call's result. `output` is all of the command's output so far. `shell` is needed if the
 * call is a shell command.
 *
 * A usage error fails the line, unless the error comes from a look-up beside real work. In
 * `npm test; gh pr view --json bogus | head` the tests have still passed, so the error is excused.
 */
export function judgeToolResult(
  result: ToolResult,
  traits: CallTraits,
  output: string,
  shell: ShellJudges | undefined,
): Verdict {
  const verdict = judgeWork(result, traits, output, shell?.judgeOutcome);
  if (!traits.usage || result.cancelled || result.unfinished) return verdict;
  const hasPassed = result.outcome === "passed" && verdict.ok === true && !verdict.isExcused;
  const usage = shell?.judgeUsage(traits.usage, hasPassed, output);
  if (!usage) return verdict;
  const { error, isFromJob } = usage;
  if (isFromJob || !traits.works) {
    return { ok: false, error, wasHidden: result.outcome !== "failed" };
  }
  return verdict.ok ? { ok: true, error, isExcused: true } : verdict;
}
