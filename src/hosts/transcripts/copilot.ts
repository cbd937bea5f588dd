/** The event log of Copilot CLI, which VS Code's own agent writes too. */
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import type { Reading } from "./source.ts";
import { toolCall } from "./tools.ts";

const BOOKKEEPING =
  /^(?:(?:hook|system|model|session|tool|permission|subagent|skill)\.|assistant\.(?:turn|reason|usage|intent)|abort$)/;

export function readCopilotRecord(record: Fields): Reading {
  const data = asFields(record.data);
  const origin = { id: firstText(record.id), at: parseTime(record.timestamp) };
  if (record.agentId) return [];
  switch (record.type) {
    case "session.start": {
      const { cwd, branch } = asFields(data.context);
      const session = firstText(data.sessionId);
      return [{ type: "about", session, cwd: firstText(cwd), branch: firstText(branch) }];
    }
    case "user.message":
    case "assistant.message": {
      if (typeof data.content !== "string") return undefined;
      const type = record.type === "user.message" ? "user" : "agent";
      const typed = (data.source ?? "user") === "user";
      return typed || type === "agent" ? [{ ...origin, type, text: data.content }] : [];
    }
    case "tool.execution_start":
      return [{
        ...origin,
        type: "tool",
        ...toolCall(data.toolCallId, data.toolName, data.arguments),
      }];
    case "tool.execution_complete": {
      const failed = /exit code [1-9]\d*>\s*$/.test(firstText(asFields(data.result).content) ?? "");
      return [{
        ...origin,
        type: "result",
        call: asText(data.toolCallId),
        ok: !!data.success && !failed,
      }];
    }
    default:
      return BOOKKEEPING.test(asText(record.type)) ? [] : undefined;
  }
}
