/** What came of a tool call in Cline's editor extension or in Roo Code. Both say so only in words. */
import { SPEAKS, typedInResult } from "./extension_prompts.ts";
import { type IdAndTime, type Turn, typedTurns } from "../shared/transcripts/turns.ts";
import { cancelledTurn, commandTurn, resultTurn } from "../shared/history/turn_builders.ts";

export interface OpenCall {
  call: string;
  name: string;
  command?: string;
  question?: string;
}

const DENIED = /^(?:The user denied this operation|\{"status":"denied")/;
const STOPPED =
  /^(?:Command was cancelled|Command execution blocked by|Access to .{1,1000} is blocked by|\{"status":"error","type":"access_denied"|Skipping tool |Tool .{0,1000}was (?:interrupted and )?not executed|Task was interrupted before|Tool execution was interrupted)/;
const ERROR = /^(?:The tool execution failed|\{"status":"error")/;
/** Words that were typed with an approval. In Roo's later releases the result follows them. */
const APPROVAL = /^(?:\{"status":"approved".*|The user approved this operation[^]*)\s*/;
/** Cline's wording, and Roo's. It is absent where a command timed out or still runs. */
const ENDED =
  /^Command (?:executed successfully \(|failed with |terminated by |executed in .{1,1000}?\. (?:Command execution was not successful.*\n|Process terminated by )?)(?:exit code:? (-?\d+)|signal (\w+))/i;
/** Any other signal is a crash. */
const KILLED = /^SIG(?:INT|TERM|KILL|HUP)$/;

/** Whether the call's own result is yet to come. */
export const isOnlyApproval = (text: string): boolean => APPROVAL.exec(text)?.[0] === text;

function commandResult(idAndTime: IdAndTime, call: string, text: string, failed: boolean): Turn {
  const [, code, signal] = ENDED.exec(text) ?? [];
  const output = text.replace(/^[^]{0,2000}?\n(?:Output|Preview):\s*/, "");
  if (signal && KILLED.test(signal)) {
    return cancelledTurn(idAndTime, call);
  }
  const ending = { code, failed: failed || !!signal, unfinished: !code && !signal && !failed };
  return commandTurn(idAndTime, call, output, ending);
}

/** `text` is the result without its heading. */
export function resultTurns(
  idAndTime: IdAndTime,
  { call, name, command, question }: OpenCall,
  text: string,
  isError: boolean,
): Turn[] {
  const words = typedInResult(name, text);
  if (SPEAKS.test(name)) return typedTurns(words, idAndTime);
  if (DENIED.test(text) || STOPPED.test(text)) {
    return [cancelledTurn(idAndTime, call, words)];
  }
  if (question) {
    return [resultTurn(idAndTime, call, true, "", { answers: [{ question, answer: words }] })];
  }
  const told = text.replace(APPROVAL, "");
  const failed = isError || ERROR.test(told);
  const result = command
    ? commandResult(idAndTime, call, told, failed)
    : resultTurn(idAndTime, call, !failed, told);
  const typed = [words, told === text ? "" : typedInResult(name, told)]
    .flatMap((said) => typedTurns(said, idAndTime));
  return [result, ...typed.map((turn) => ({ ...turn, via: "queued" as const }))];
}
