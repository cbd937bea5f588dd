/** Reads the tool calls and their results in a chat of Cursor's editor. */
import { asFields, asList, asText, asTexts, type Fields, firstText } from "../../system/json.ts";
import type { CommandEnding } from "../shared/transcripts/results.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import type { IdAndTime, ToolResult, Turn } from "../shared/transcripts/turns.ts";
import {
  cancelledTurn,
  commandResultTurn,
  fieldsIn,
  resultTurn,
} from "../shared/history/turn_builders.ts";

/** Maps the id of a background shell to the id of the call that started its command. */
export type CallsByShell = Map<string, string>;

/** Returns the tool calls of an older chat, which keeps them all in one map by message id. */
export function legacyCallsByMessage({ capabilities }: Fields): Map<string, unknown> {
  return new Map(
    asList(capabilities).flatMap((capability) =>
      Object.entries(fieldsIn(asFields(asFields(capability).data).bubbleDataMap))
    ),
  );
}

function answersIn(input: Fields, result: Fields): ToolResult["answers"] {
  return asList(result.answers).map(asFields).map((answer) => {
    const question = asList(input.questions).map(asFields).find(({ id }) =>
      id === answer.questionId
    );
    const chosen = asList(question?.options).map(asFields)
      .filter(({ id }) => asTexts(answer.selectedOptionIds).includes(asText(id)));
    const words = [...chosen.map(({ label }) => label), answer.freeformText].map(asText);
    return { question: firstText(question?.prompt), answer: words.filter(Boolean).join("; ") };
  });
}

/** Works out how a shell command ended. The fields that record this differ between builds. */
function endingOf(data: Fields, input: Fields, result: Fields): CommandEnding {
  const code = result.exitCodeV2 ?? result.exitCode;
  const reason = asText(result.endedReason);
  const displayedStatus = asFields(data.additionalData).status ?? "success";
  if (/_TIMEOUT$/.test(reason)) return { unfinished: true };
  if (code || data.status === "error" || displayedStatus === "error" || /_FAILED$/.test(reason)) {
    return { code, failed: true };
  }
  const isLeftRunning = input.is_background || input.isBackground || result.backgroundShellId ||
    result.isRunningInBackground || result.poppedOutIntoBackground;
  // Builds that record no `endedReason` also omit an exit code of 0.
  const endedWell = code === 0 ||
    (!reason && result.notInterrupted === true && displayedStatus === "success");
  return { endedWell, unfinished: !!isLeftRunning || !endedWell };
}

export function cursorToolTurns(
  data: Fields,
  idAndTime: IdAndTime,
  callsByShell: CallsByShell,
): Turn[] {
  const params = fieldsIn(data.params);
  const path = firstText(params.relativeWorkspacePath, params.targetFile);
  const input: Fields = { path, ...params, ...fieldsIn(data.rawArgs) };
  const call = toolCall(data.toolCallId ?? idAndTime.id, data.name, input);
  const turns: Turn[] = [{ ...idAndTime, type: "tool", ...call }];
  if (call.name === "create_plan") {
    turns.push({ ...idAndTime, type: "plan", text: asText(input.plan) });
  }
  if (!/^(?:completed|error|cancelled)$/.test(asText(data.status))) return turns;
  const result = call.command || call.asksUser ? fieldsIn(data.result) : {};
  const cancelled = data.status === "cancelled" || !!result.rejected ||
    (data.userDecision === "rejected" && !call.edits) ||
    /_ABORTED$/.test(asText(result.endedReason)) ||
    (!!call.command && asFields(data.additionalData).status === "cancelled");
  const error = firstText(fieldsIn(data.error).clientVisibleErrorMessage, data.error);
  const output = firstText(result.output, error);
  if (call.command && !cancelled) {
    if (result.backgroundShellId) callsByShell.set(asText(result.backgroundShellId), call.call);
    return [
      ...turns,
      commandResultTurn(idAndTime, call.call, output, endingOf(data, input, result)),
    ];
  }
  const ok = !cancelled && data.status !== "error";
  const answers = answersIn(input, result);
  return [...turns, resultTurn(idAndTime, call.call, ok, output, { cancelled, answers })];
}

/**
 * Returns the results of the background commands whose end Cursor reports in a generated prompt.
 */
export function cursorNotificationTurns(
  text: string,
  idAndTime: IdAndTime,
  callsByShell: CallsByShell,
): Turn[] {
  if (!text.includes("<system_notification>")) return [];
  return text.split("<task>\nkind: shell\n").slice(1).flatMap((task) => {
    const [status, shell = "", code] = [
      /^status: (\w+)/m,
      /^task_id: (\S+)/m,
      /^detail: exit_code=(-?\d+)/m,
    ]
      .map((field) => field.exec(task.split("</task>", 1)[0] ?? "")?.[1]);
    const call = callsByShell.get(shell);
    if (!call) return [];
    if (status === "aborted") return cancelledTurn(idAndTime, call);
    const ending = { code, failed: status === "error", endedWell: status === "success" };
    return commandResultTurn(idAndTime, call, "", ending);
  });
}
