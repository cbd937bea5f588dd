/** The tool call in a hook's payload, and what came of it. */
import { type Fields, firstText, isFields, parseJson } from "../../system/json.ts";
import { textOf } from "../transcripts/blocks.ts";
import { ranCommand, toolResult } from "../transcripts/results.ts";
import { toolCall } from "../transcripts/tools.ts";
import type { HookInput } from "./dialect.ts";

const OUTPUTS = [
  "stdout",
  "stderr",
  "output",
  "content",
  "llmContent",
  "textResultForLlm",
  "text_result_for_llm",
  "error",
];

/** A result may be text, an object, or the JSON of one. */
function resultIn(payload: Fields): Fields {
  const given = payload.tool_response ?? payload.toolResult ?? payload.tool_result ??
    payload.tool_output;
  const parsed = typeof given === "string" ? parseJson(given) : given;
  // A command may itself print JSON.
  const isResult = isFields(parsed) &&
    (parsed === given || "exit_code" in parsed || "exitCode" in parsed);
  return isResult ? parsed : { output: given };
}

export function readTool(payload: Fields): HookInput["tool"] {
  const name = firstText(payload.tool_name, payload.toolName);
  if (!name) return undefined;
  const input = payload.tool_input ?? payload.toolInput ?? payload.toolArgs;
  const call = toolCall(payload.tool_use_id ?? payload.toolUseId, name, input);
  const result = resultIn(payload);
  const error = firstText(payload.error, payload.error_message);
  const code = result.exit_code ?? result.exitCode;
  const ok = !(error || result.error || result.is_error || result.success === false ||
    result.resultType === "failure" ||
    /Failure$/i.test(
      firstText(payload.hook_event_name, payload.hookEventName, payload.event) ?? "",
    ));
  const output = textOf([error, ...OUTPUTS.flatMap((key) => result[key])]);
  const told = call.command
    ? ranCommand(call.call, output, { code, failed: !ok })
    : toolResult(call.call, ok, output);
  const isStopped = payload.is_interrupt === true || result.interrupted === true ||
    payload.failure_type === "permission_denied";
  return { ...call, result: { ...told, cancelled: told.cancelled || isStopped } };
}
