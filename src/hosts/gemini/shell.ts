/**
 * Parses the results of Gemini CLI's shell tool. A result includes the exit code only if the code
 * is not 0.
 */
import type { Fields } from "../../system/json.ts";
import { jobEndTurns, recordJobStart } from "../shared/transcripts/jobs.ts";
import {
  cancelledCall,
  endingFromExitCode,
  shellCommandResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import type { IdAndTime, ToolResult, Turn } from "../shared/transcripts/turns.ts";

const IN_BACKGROUND = /^Command (?:is running in|moved to) background\W+PID: (\d+)/;
const TIMED_OUT = "Command was automatically cancelled";
const NOT_RUN =
  /^(?:Command was cancelled by user|Tool execution (?:blocked|(?:for "[^"]*" )?denied)|params\b)/;
/** Matches one of the `Name: value` lines that follow the output of a finished command. */
const TRAILER_LINE = /^(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)$/;

function parseTrailer(text: string): Map<string, string> {
  const trailer = new Map<string, string>();
  for (const line of text.slice(-2000).split("\n").reverse()) {
    const [, name, value = ""] = TRAILER_LINE.exec(line) ?? [];
    if (!name || trailer.has(name)) break;
    trailer.set(name, value);
  }
  return trailer;
}

/**
 * Converts the shell tool's response to a result. `failed` is Gemini CLI's error flag, which is
 * never set for a command that ran, whatever the exit code.
 */
export function readShellResult(
  call: string,
  response: string,
  failed: boolean,
  state: Fields,
): ToolResult {
  const text = response.split("<hook_context>", 1).join("").trim()
    .replace(/^<untrusted_context[^>\n]*>|<\/untrusted_context>$/g, "").trim();
  const [, pid] = IN_BACKGROUND.exec(text) ?? [];
  if (pid) return recordJobStart(state, pid, call);
  if (NOT_RUN.test(text)) return cancelledCall(call);
  const trailer = parseTrailer(text);
  const code = trailer.get("Exit Code");
  if (failed) return shellCommandResult(call, text, { failed });
  const hasSignal = /^(?!0$|\(none\)$)./.test(trailer.get("Signal") ?? "");
  if (hasSignal || text.startsWith(TIMED_OUT)) return shellCommandResult(call, text, UNFINISHED);
  // Output that a model has summarised has neither marker, so its exit code stays unknown.
  const hasEnded = trailer.has("Process Group PGID") || text.startsWith("Output: ");
  return shellCommandResult(call, text, endingFromExitCode(code ?? (hasEnded ? 0 : undefined)));
}

/**
 * Returns final results for the background commands that the output of `list_background_processes`
 * shows as exited. Gemini CLI's own completion notice is not used, because the notice says
 * "completed successfully" whatever the exit code.
 */
export function readProcessList(list: string, idAndTime: IdAndTime, state: Fields): Turn[] {
  return list.split(/^- \[PID /m).flatMap((item) => {
    const [, pid] = /^(\d+)\] EXITED: /.exec(item) ?? [];
    if (!pid) return [];
    const afterCommand = item.slice(item.lastIndexOf("`"));
    const code = /^` \(Exit Code: (-?\d+)\)/.exec(afterCommand)?.[1];
    const isKilled = afterCommand.includes("(Signal: ");
    return jobEndTurns(state, pid, idAndTime, isKilled ? "killed" : endingFromExitCode(code));
  });
}
