/**
 * Reads the results of OpenClaw's `exec` and `process` tools. OpenClaw does not flag a failed
 * command as an error, so the outcome comes from the result's details.
 */
import { asFields, type Fields } from "../../system/json.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { endedJob, startedJob } from "../shared/transcripts/jobs.ts";
import {
  byExitCode,
  type Ending,
  ranCommand,
  toolResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import type { IdAndTime, Turn } from "../shared/transcripts/turns.ts";

const KILLED = /^(?:Killed|Removed|Termination requested for) session ([\w-]+)/;

function endingOf({ exitCode, exitSignal, exitReason, timedOut }: Fields): Ending {
  const isCutOff = timedOut || exitSignal || (exitReason ?? "exit") !== "exit";
  return isCutOff ? UNFINISHED : byExitCode(exitCode);
}

/**
 * Returns the final results of the background jobs that a `process` poll or list shows as ended.
 */
function endsIn(details: Fields, output: string, idAndTime: IdAndTime, jobs: Fields): Turn[] {
  const [, killed] = KILLED.exec(output) ?? [];
  if (killed && !details.sessionId) return endedJob(jobs, killed, idAndTime, "killed");
  const listed = Array.isArray(details.sessions) ? details.sessions.map(asFields) : undefined;
  return (listed ?? [details])
    .filter(({ status, exitCode }) => status !== "running" && typeof exitCode === "number")
    .flatMap((job) =>
      endedJob(jobs, job.sessionId, idAndTime, endingOf(job), listed ? textOf(job.tail) : output)
    );
}

/** Reads a result of `exec` or `process`. Returns undefined for any other message. */
export function readShellMessage(
  { role, toolName, toolCallId, isError, content, details: given }: Fields,
  idAndTime: IdAndTime,
  jobs: Fields,
): Turn[] | undefined {
  const details = asFields(given);
  if (role !== "toolResult" || (toolName !== "exec" && toolName !== "process")) return undefined;
  const output = textOf(content);
  if (toolName === "process") {
    return [
      { ...idAndTime, type: "result", ...toolResult(toolCallId, !isError, output) },
      ...endsIn(details, output, idAndTime, jobs),
    ];
  }
  const hasTimedOut = isError && /^Command timed out/m.test(output);
  // Some OpenClaw releases throw an error for a failed command, and then log no details.
  const isThrown = isError && !details.timedOut && !details.exitReason;
  const ending = hasTimedOut
    ? UNFINISHED
    : isThrown
    ? { code: details.exitCode, failed: true }
    : endingOf(details);
  const result = details.status === "running"
    ? startedJob(jobs, details.sessionId, toolCallId)
    : ranCommand(toolCallId, output, ending);
  return [{ ...idAndTime, type: "result", ...result }];
}
