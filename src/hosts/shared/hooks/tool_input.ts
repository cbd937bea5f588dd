/** Reads the tool call and its result from a hook's payload. */
import { asFields, type Fields, firstText, isFields, parseJson } from "../../../system/json.ts";
import { textOf } from "../transcripts/blocks.ts";
import { type CommandEnding, shellCommandResult, toolResult } from "../transcripts/results.ts";
import { toolCall } from "../transcripts/tools.ts";
import type { Dialect, HookInput } from "./dialect.ts";

const OUTPUT_KEYS = [
  "stdout",
  "stderr",
  "output",
  "content",
  "llmContent",
  "textResultForLlm",
  "text_result_for_llm",
  "error",
];
/** The arguments that ask for a command to run in the background. */
const BACKGROUND_KEYS = ["run_in_background", "is_background", "background"];
/**
 * Matches the lines in which hosts report that a command went to the background or was cancelled.
 */
const UNFINISHED_LINE =
  /^(?:Background (?:process|shell|command) (?:\S+ )?started|(?:Foreground c|C)ommand [^\n]{0,200}?(?:moved|promoted) to (?:the )?background|Command was cancelled)/m;
const TIMED_OUT = /^\[?Command timed out after \d/m;

/**
 * Returns the tool's result as an object. The payload may hold text, an object or a JSON string.
 */
function resultIn(payload: Fields): Fields {
  const response = payload.tool_response ?? payload.toolResult ?? payload.tool_result ??
    payload.tool_output;
  const parsed = typeof response === "string" ? parseJson(response) : response;
  // A command may print JSON itself, so parsed text is the result only if it has an exit code.
  const isResult = isFields(parsed) &&
    (parsed === response || "exit_code" in parsed || "exitCode" in parsed);
  return isResult ? parsed : { output: response };
}

/**
 * Whether the command had not finished when the hook fired. Some hosts report exit code 0 for a
 * command that has only been started.
 */
function isUnfinished(
  payload: Fields,
  input: Fields,
  result: Fields,
  output: string,
  failed: boolean,
): boolean {
  const code = result.exit_code ?? result.exitCode;
  if (payload.failure_type === "timeout" || result.timeout === true) return true;
  if (code !== 0 && TIMED_OUT.test(output)) return true;
  // Exit code -1 with no error stands for a command that still runs.
  if (failed || Number(code)) return code === -1 && !failed;
  return BACKGROUND_KEYS.some((key) => `${input[key]}` === "true") || input.block_until_ms === 0 ||
    UNFINISHED_LINE.test(output);
}

/** Returns the payload's tool call with its result, or undefined if the payload names no tool. */
export function readHookTool(
  payload: Fields,
  readHostEnding?: Dialect["readCommandEnding"],
): HookInput["tool"] {
  const name = firstText(payload.tool_name, payload.toolName);
  if (!name) return undefined;
  const input = payload.tool_input ?? payload.toolInput ?? payload.toolArgs;
  const call = toolCall(payload.tool_use_id ?? payload.toolUseId, name, input);
  const result = resultIn(payload);
  const error = firstText(payload.error, payload.error_message);
  const event = firstText(payload.hook_event_name, payload.hookEventName, payload.event) ?? "";
  const failed = !!(error || result.error || result.is_error) || result.success === false ||
    (result.resultType ?? result.result_type) === "failure" || /Failure$/i.test(event);
  const output = textOf([error, ...OUTPUT_KEYS.flatMap((key) => result[key])]);
  const ending: CommandEnding = {
    code: result.exit_code ?? result.exitCode,
    failed,
    ...readHostEnding?.(failed, output, result),
  };
  const inputFields = asFields(typeof input === "string" ? parseJson(input) : input);
  ending.unfinished ||= isUnfinished(payload, inputFields, result, output, failed);
  const reportedResult = call.command
    ? shellCommandResult(call.call, output, ending)
    : toolResult(call.call, !failed, output);
  const isStopped = payload.is_interrupt === true || result.interrupted === true ||
    payload.failure_type === "permission_denied";
  return {
    ...call,
    result: { ...reportedResult, cancelled: reportedResult.cancelled || isStopped },
  };
}
