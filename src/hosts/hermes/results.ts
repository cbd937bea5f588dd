/** What Hermes's tools answered, and how its background processes ended. */
import { asText, type Fields, firstText } from "../../system/json.ts";
import type { IdAndTime, Turn } from "../shared/transcripts/turns.ts";
import {
  cancelledTurn,
  commandTurn,
  fieldsIn,
  resultTurn,
} from "../shared/history/turn_builders.ts";

/** What one row says about later ones. */
export interface Calls {
  commands: Set<string>;
  /** The process that each call of the `process` tool asked about. */
  polls: Map<string, string>;
  /** The call that started each process which has not been seen to end. */
  running: Map<string, string>;
}

const ENDED =
  /^\[(?:IMPORTANT|SYSTEM): Background process (\S+) (completed|exited|terminated|failed)[^\n(]{0,80}\(exit code (-?\d+)/;
const NOT_RUN = /^(?:blocked|cancelled|pending_approval|approval_required)$/;
const INTERRUPTED = 130;
const TIMED_OUT = 124;

function endTurns(
  { running }: Calls,
  process: string,
  idAndTime: IdAndTime,
  output: string | undefined,
  code: number | "killed",
): Turn[] {
  const call = running.get(process);
  if (!call) return [];
  running.delete(process);
  // A negative code is the number of a signal.
  return code === "killed" || code < 0
    ? [cancelledTurn(idAndTime, call)]
    : [commandTurn(idAndTime, call, output, { code })];
}

/** The results in a notice that background processes have ended. One row may hold several. */
export function noticeTurns(text: string, idAndTime: IdAndTime, calls: Calls): Turn[] {
  return text.split(/\n\n(?=\[(?:IMPORTANT|SYSTEM): Background process )/).flatMap((notice) => {
    const [, process, verb, code] = ENDED.exec(notice) ?? [];
    if (!process) return [];
    const output = /\nOutput:\n([^]*?)\]?$/.exec(notice)?.[1];
    const ending = verb === "terminated" ? "killed" : Number(code);
    return endTurns(calls, process, idAndTime, output, ending);
  });
}

function terminalTurn(call: string, result: Fields, idAndTime: IdAndTime, calls: Calls): Turn {
  const { output, error, exit_code: code, status, session_id } = result;
  const printed = firstText(output, error) ?? "";
  // A process that was only started has the exit code 0.
  const process = error ? undefined : firstText(session_id);
  if (process) calls.running.set(process, call);
  const timedOut = code === TIMED_OUT && /Command timed out/.test(asText(error) + asText(output));
  const unfinished = !!process || timedOut || (typeof code !== "number" && !error);
  const cancelled = NOT_RUN.test(asText(status)) || code === INTERRUPTED;
  return commandTurn(idAndTime, call, printed, { code, failed: !!error, unfinished }, {
    cancelled,
  });
}

export function toolTurns(call: string, text: string, idAndTime: IdAndTime, calls: Calls): Turn[] {
  // Hermes may add hints and warnings below the line of JSON.
  const result = { ...fieldsIn(text.split("\n", 1)[0]), ...fieldsIn(text) };
  if (calls.commands.has(call)) return [terminalTurn(call, result, idAndTime, calls)];
  const { output, output_preview, exit_code, error, success, status, question } = result;
  const printed = firstText(output, output_preview, error);
  const answer = firstText(result.user_response);
  const process = calls.polls.get(call);
  const ok = (!!process || !exit_code) && !error && success !== false;
  const own = resultTurn(idAndTime, call, ok, printed, {
    cancelled: status === "blocked",
    answers: answer ? [{ question: firstText(question), answer }] : [],
  });
  const code = status === "killed" || result.completion_reason === "killed" ? "killed" : exit_code;
  return process && (code === "killed" || typeof code === "number")
    ? [own, ...endTurns(calls, process, idAndTime, printed, code)]
    : [own];
}
