/**
 * Reads the outcome of a tool call in Cline's editor extension or Roo Code. Both report it only as
 * text.
 */
import { ANSWER_TOOLS, userTextInResult } from "./extension_prompts.ts";
import { type IdAndTime, type Turn, typedPromptTurns } from "../shared/transcripts/turns.ts";
import { cancelledTurn, commandResultTurn, resultTurn } from "../shared/history/turn_builders.ts";

/** A tool call that is waiting for its result. */
export interface PendingCall {
  call: string;
  name: string;
  command?: string;
  question?: string;
}

const DENIED = /^(?:The user denied this operation|\{"status":"denied")/;
/** Matches a call that was cancelled, blocked, skipped or interrupted. */
const STOPPED =
  /^(?:Command was cancelled|Command execution blocked by|Access to .{1,1000} is blocked by|\{"status":"error","type":"access_denied"|Skipping tool |Tool .{0,1000}was (?:interrupted and )?not executed|Task was interrupted before|Tool execution was interrupted)/;
const ERROR = /^(?:The tool execution failed|\{"status":"error")/;
/**
 * Matches an approval with the user's comment. In later Roo releases the tool's result follows it.
 */
const APPROVAL = /^(?:\{"status":"approved".*|The user approved this operation[^]*)\s*/;
/**
 * Captures the exit code or signal in Cline's or Roo's wording, as in "Command failed with exit
 * code 1". The line is absent if a command timed out or is still running.
 */
const COMMAND_ENDED =
  /^Command (?:executed successfully \(|failed with |terminated by |executed in .{1,1000}?\. (?:Command execution was not successful.*\n|Process terminated by )?)(?:exit code:? (-?\d+)|signal (\w+))/i;
/**
 * Matches the signals that mean that a command was cancelled. Any other signal counts as a crash.
 */
const CANCEL_SIGNALS = /^SIG(?:INT|TERM|KILL|HUP)$/;

/** Whether the text is only an approval, so that the call's real result is still to come. */
export const isOnlyApproval = (text: string): boolean => APPROVAL.exec(text)?.[0] === text;

function readCommandResult(
  idAndTime: IdAndTime,
  call: string,
  text: string,
  failed: boolean,
): Turn {
  const [, code, signal] = COMMAND_ENDED.exec(text) ?? [];
  const output = text.replace(/^[^]{0,2000}?\n(?:Output|Preview):\s*/, "");
  if (signal && CANCEL_SIGNALS.test(signal)) {
    return cancelledTurn(idAndTime, call);
  }
  const ending = { code, failed: failed || !!signal, unfinished: !code && !signal && !failed };
  return commandResultTurn(idAndTime, call, output, ending);
}

/**
 * Converts a tool's result to turns, including anything that the user typed in it. `text` is the
 * result without its heading.
 */
export function resultTurns(
  idAndTime: IdAndTime,
  { call, name, command, question }: PendingCall,
  text: string,
  isError: boolean,
): Turn[] {
  const userText = userTextInResult(name, text);
  if (ANSWER_TOOLS.test(name)) return typedPromptTurns(userText, idAndTime);
  if (DENIED.test(text) || STOPPED.test(text)) {
    return [cancelledTurn(idAndTime, call, userText)];
  }
  if (question) {
    return [resultTurn(idAndTime, call, true, "", { answers: [{ question, answer: userText }] })];
  }
  const resultText = text.replace(APPROVAL, "");
  const failed = isError || ERROR.test(resultText);
  const result = command
    ? readCommandResult(idAndTime, call, resultText, failed)
    : resultTurn(idAndTime, call, !failed, resultText);
  const userTurns = [userText, resultText === text ? "" : userTextInResult(name, resultText)]
    .flatMap((comment) => typedPromptTurns(comment, idAndTime));
  return [result, ...userTurns.map((turn) => ({ ...turn, via: "queued" as const }))];
}
