/** Converts Hermes's tool results, and its notices about background processes, to turns. */
import { asText, type Fields, firstText } from "../../system/json.ts";
import type { IdAndTime, Turn } from "../shared/transcripts/turns.ts";
import {
  cancelledTurn,
  commandResultTurn,
  fieldsIn,
  resultTurn,
} from "../shared/history/turn_builders.ts";

/** The tool calls seen so far in a session, so that later results can be matched to them. */
export interface HermesCallTracker {
  /** The ids of the calls that ran a shell command. */
  commandCalls: Set<string>;
  /** The id of the process that each call of the `process` tool asked about. */
  processByPollCall: Map<string, string>;
  /** The id of the call that started each process that is still running, as far as is known. */
  runningCallByProcess: Map<string, string>;
}

/** Matches, for example, "[IMPORTANT: Background process p1 exited (exit code 1". */
const PROCESS_END_NOTICE =
  /^\[(?:IMPORTANT|SYSTEM): Background process (\S+) (completed|exited|terminated|failed)[^\n(]{0,80}\(exit code (-?\d+)/;
const NOT_RUN_STATUS = /^(?:blocked|cancelled|pending_approval|approval_required)$/;
const INTERRUPTED_EXIT_CODE = 130;
const TIMEOUT_EXIT_CODE = 124;

/** Returns the final result of the call that started `process`, or nothing if that is unknown. */
function processEndTurns(
  { runningCallByProcess }: HermesCallTracker,
  process: string,
  idAndTime: IdAndTime,
  output: string | undefined,
  code: number | "killed",
): Turn[] {
  const call = runningCallByProcess.get(process);
  if (!call) return [];
  runningCallByProcess.delete(process);
  // A negative exit code means that a signal killed the process.
  return code === "killed" || code < 0
    ? [cancelledTurn(idAndTime, call)]
    : [commandResultTurn(idAndTime, call, output, { code })];
}

/** Returns the results in a row that announces the end of one or more background processes. */
export function processNoticeTurns(
  text: string,
  idAndTime: IdAndTime,
  calls: HermesCallTracker,
): Turn[] {
  return text.split(/\n\n(?=\[(?:IMPORTANT|SYSTEM): Background process )/).flatMap((notice) => {
    const [, process, verb, code] = PROCESS_END_NOTICE.exec(notice) ?? [];
    if (!process) return [];
    const output = /\nOutput:\n([^]*?)\]?$/.exec(notice)?.[1];
    const ending = verb === "terminated" ? "killed" : Number(code);
    return processEndTurns(calls, process, idAndTime, output, ending);
  });
}

function terminalResultTurn(
  call: string,
  result: Fields,
  idAndTime: IdAndTime,
  calls: HermesCallTracker,
): Turn {
  const { output, error, exit_code: code, status, session_id } = result;
  const printed = firstText(output, error) ?? "";
  // Hermes reports exit code 0 for a background process that has only just started.
  const process = error ? undefined : firstText(session_id);
  if (process) calls.runningCallByProcess.set(process, call);
  const timedOut = code === TIMEOUT_EXIT_CODE &&
    /Command timed out/.test(asText(error) + asText(output));
  const unfinished = !!process || timedOut || (typeof code !== "number" && !error);
  const cancelled = NOT_RUN_STATUS.test(asText(status)) || code === INTERRUPTED_EXIT_CODE;
  return commandResultTurn(idAndTime, call, printed, { code, failed: !!error, unfinished }, {
    cancelled,
  });
}

/**
 * Converts a tool row to a result turn. If the row shows that a background process has ended, also
 * returns the final result of the call that started the process.
 */
export function hermesResultTurns(
  call: string,
  text: string,
  idAndTime: IdAndTime,
  calls: HermesCallTracker,
): Turn[] {
  // Hermes may add hints and warnings below the line of JSON.
  const result = { ...fieldsIn(text.split("\n", 1)[0]), ...fieldsIn(text) };
  if (calls.commandCalls.has(call)) return [terminalResultTurn(call, result, idAndTime, calls)];
  const { output, output_preview, exit_code, error, success, status, question } = result;
  const printed = firstText(output, output_preview, error);
  const answer = firstText(result.user_response);
  const process = calls.processByPollCall.get(call);
  const ok = (!!process || !exit_code) && !error && success !== false;
  const callResult = resultTurn(idAndTime, call, ok, printed, {
    cancelled: status === "blocked",
    answers: answer ? [{ question: firstText(question), answer }] : [],
  });
  const code = status === "killed" || result.completion_reason === "killed" ? "killed" : exit_code;
  return process && (code === "killed" || typeof code === "number")
    ? [callResult, ...processEndTurns(calls, process, idAndTime, printed, code)]
    : [callResult];
}
