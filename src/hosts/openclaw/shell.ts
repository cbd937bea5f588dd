/**
 * Reads the results of OpenClaw's `exec` and `process` tools. OpenClaw does not flag a failed
 * command as an error, so the outcome comes from the result's details.
 */
import { asFields, type Fields } from "../../system/json.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { jobEndTurns, recordJobStart } from "../shared/transcripts/jobs.ts";
import {
  type CommandEnding,
  endingFromExitCode,
  shellCommandResult,
  toolResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import type { IdAndTime, Turn } from "../shared/transcripts/turns.ts";

const KILLED = /^(?:Killed|Removed|Termination requested for) session ([\w-]+)/;

function endingOf({ exitCode, exitSignal, exitReason, timedOut }: Fields): CommandEnding {
  const isCutOff = timedOut || exitSignal || (exitReason ?? "exit") !== "exit";
  return isCutOff ? UNFINISHED : endingFromExitCode(exitCode);
}

/**
 * Returns the final results of the background jobs that a `process` poll or list shows as ended.
 */
function finishedJobTurns(
  details: Fields,
  output: string,
  idAndTime: IdAndTime,
  jobs: Fields,
): Turn[] {
  const [, killedJob] = KILLED.exec(output) ?? [];
  if (killedJob && !details.sessionId) return jobEndTurns(jobs, killedJob, idAndTime, "killed");
  const listedJobs = Array.isArray(details.sessions) ? details.sessions.map(asFields) : undefined;
  return (listedJobs ?? [details])
    .filter(({ status, exitCode }) => status !== "running" && typeof exitCode === "number")
    .flatMap((job) =>
      jobEndTurns(
        jobs,
        job.sessionId,
        idAndTime,
        endingOf(job),
        listedJobs ? textOf(job.tail) : output,
      )
    );
}

/** Reads a result of `exec` or `process`. Returns undefined for any other message. */
export function readShellMessage(
  { role, toolName, toolCallId, isError, content, details: rawDetails }: Fields,
  idAndTime: IdAndTime,
  jobs: Fields,
): Turn[] | undefined {
  const details = asFields(rawDetails);
  if (role !== "toolResult" || (toolName !== "exec" && toolName !== "process")) return undefined;
  const output = textOf(content);
  if (toolName === "process") {
    return [
      { ...idAndTime, type: "result", ...toolResult(toolCallId, !isError, output) },
      ...finishedJobTurns(details, output, idAndTime, jobs),
    ];
  }
  const hasTimedOut = isError && /^Command timed out/m.test(output);
  // Some OpenClaw releases throw an error for a failed command, and then log no details.
  const wasThrown = isError && !details.timedOut && !details.exitReason;
  const ending = hasTimedOut
    ? UNFINISHED
    : wasThrown
    ? { code: details.exitCode, failed: true }
    : endingOf(details);
  const result = details.status === "running"
    ? recordJobStart(jobs, details.sessionId, toolCallId)
    : shellCommandResult(toolCallId, output, ending);
  return [{ ...idAndTime, type: "result", ...result }];
}
