/** Kiro's two logs: the CLI's, of `kind` and `data`, and the editor's, of `payload`. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { readMessage, textOf } from "./blocks.ts";
import { ranCommand, toolResult } from "./results.ts";
import type { Reading } from "./source.ts";
import { toolCall } from "./tools.ts";
import { type IdAndTime, promptTurns, titleTurns, type ToolResult, type Turn } from "./turns.ts";

const dataOf = (parts: unknown, kind: string): unknown[] =>
  asList(parts).map(asFields).filter((part) => (part.kind ?? "text") === kind)
    .map(({ data }) => data);

/** A command that ran has the status `success`, whatever came of it. */
function readCliResult({ toolUseId, status, content }: Fields): ToolResult {
  const ok = asText(status).toLowerCase() !== "error";
  const { exit_status, stdout, stderr } = asFields(dataOf(content, "json")[0]);
  const code = /-?\d+/.exec(asText(exit_status))?.[0];
  return code
    ? ranCommand(toolUseId, textOf([stdout, stderr]), { code, failed: !ok })
    : toolResult(toolUseId, ok, textOf(dataOf(content, "text")));
}

function readCliRecord({ kind, data }: Fields, state: Fields): Reading {
  const { message_id, content, meta, summary } = asFields(data);
  const idAndTime = { id: firstText(message_id), at: parseTime(asFields(meta).timestamp) };
  const text = textOf(dataOf(content, "text"));
  // An answer may come in pieces that share an id.
  const continues = !!message_id && state.last === message_id;
  state.last = message_id;
  switch (kind) {
    case "Prompt":
      return promptTurns(text, idAndTime);
    case "AssistantMessage":
      return [
        { ...idAndTime, type: "agent", text, continues },
        ...dataOf(content, "toolUse").map(asFields).map(({ toolUseId, name, input }): Turn => (
          { ...idAndTime, type: "tool", ...toolCall(toolUseId, name, input) }
        )),
      ];
    case "ToolResults":
      return dataOf(content, "toolResult").map((result) => (
        { ...idAndTime, type: "result", ...readCliResult(asFields(result)) }
      ));
    case "Compaction":
      return [{ ...idAndTime, type: "summary", text: asText(summary) }];
    default:
      return content ? undefined : [];
  }
}

function readPayload(payload: Fields, idAndTime: IdAndTime): Reading {
  const { type, content, operationType = "Say" } = payload;
  const call = payload.toolCallId ?? payload.id;
  switch (type) {
    case "user":
      return readMessage(type, content, idAndTime);
    case "assistant":
      if (operationType === "Summary") {
        return [{ ...idAndTime, type: "summary", text: textOf(content) }];
      }
      return operationType === "Say" ? readMessage(type, content, idAndTime) : [];
    case "tool_call": {
      const tool = toolCall(call, payload.toolName ?? payload.name, payload.args ?? payload.input);
      return [{ ...idAndTime, type: "tool", ...tool }];
    }
    case "tool_result":
      return [{
        ...idAndTime,
        type: "result",
        ...ranCommand(call, textOf(content), { failed: payload.success === false }),
      }];
    case "tombstone":
      return /revert|rewind/i.test(asText(payload.kind))
        ? [{ ...idAndTime, type: "undo", to: firstText(payload.effectiveFromMessageId) }]
        : [];
    case "session_metadata":
      return payload.key === "title" ? titleTurns(payload.value) : [];
    default:
      // Each release adds kinds of bookkeeping, and some have a `content`.
      return typeof type === "string" ? [] : undefined;
  }
}

export function readKiroRecord(record: Fields, state: Fields): Reading {
  if (record.kind && record.data) return readCliRecord(record, state);
  const idAndTime = { id: firstText(record.id), at: parseTime(record.timestamp) };
  if (record.payload && !record.type) return readPayload(asFields(record.payload), idAndTime);
  return record.role === "system" ? [] : readMessage(record.role, record.content, idAndTime);
}
