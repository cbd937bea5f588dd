/** Deciding what came of a call, from what the host says and what the command printed. */
import type { judge } from "../text/commands/shell_work.ts";
import type { ToolResult } from "../hosts/shared/transcripts/turns.ts";
import { LIMITS } from "../system/limits.ts";

/** What a result needs to know of its call. It waits in the cursor, so it holds no text. */
export interface CallTraits {
  asks?: boolean;
  /** The call is a shell command. */
  runs?: boolean;
  /** The command's outcome was stored as unknown, and the host may yet tell it. */
  isUnsettled?: boolean;
  /** The host said last that the command had not ended. */
  isRunning?: boolean;
  /** The line does some work; its status could hide a failure; it could be a look-up's. */
  works?: boolean;
  masks?: boolean;
  endsInLookUp?: boolean;
  /** The line ends while a check that it started is still running. */
  detaches?: boolean;
  commits?: boolean;
  /** The line may change the branch of the session's own checkout. */
  switches?: boolean;
}

export interface Verdict {
  /** Undefined where the outcome is unknown. */
  ok?: boolean;
  /** The line that says why the command failed. */
  error?: string;
  /** Set for a failure that the host took for a pass. */
  wasHidden?: boolean;
  /** Set where the host's failure was none: a refusal, or a look-up that found nothing. */
  isExcused?: boolean;
}

/** A notice of a command's end has no output. A poll may follow with the output. */
export function isNotice({ output, cancelled }: ToolResult, { isRunning }: CallTraits): boolean {
  return !!isRunning && output === undefined && !cancelled;
}

/** A command's output that came in pieces. The line with the exit code stays first. */
export function withEarlier(output: string, earlier: string | undefined): string {
  const [status = ""] = /^Exit code -?\d+\n?/.exec(output) ?? [];
  return earlier
    ? `${status}${earlier.slice(-LIMITS.message)}\n${output.slice(status.length)}`
    : output;
}

/** `output` is all that is known of what the command printed. `judgeLine` is needed if `traits.works` is set. */
export function verdictOn(
  result: ToolResult,
  traits: CallTraits,
  output: string,
  judgeLine: typeof judge | undefined,
): Verdict {
  const { outcome, cancelled, unfinished, isOfCommand } = result;
  const hasNoOutput = isNotice(result, traits);
  // Behind a pipe, exit code 0 shows nothing unless the output can be read too.
  const lacksProof = (traits.runs && !isOfCommand) || traits.detaches ||
    (hasNoOutput && traits.masks);
  const stated = outcome === "failed"
    ? false
    : outcome === "passed" && !lacksProof
    ? true
    : undefined;
  if (cancelled) return { ok: !!stated, isExcused: true };
  if (!traits.works || unfinished || !judgeLine) return { ok: stated };
  // Where the host gives no status, the output can still show a failure, as it does after a pipe.
  const masks = traits.masks || stated === undefined;
  const endsInLookUp = traits.endsInLookUp && !hasNoOutput;
  const { ok, error } = judgeLine({ masks, endsInLookUp }, stated !== false, output);
  if (ok && stated === undefined) return {};
  return { ok, error, wasHidden: stated && !ok, isExcused: ok && !stated };
}
