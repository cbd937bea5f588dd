/** Factory Droid's sessions: Claude-style blocks, among records of its own. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { readMessage, textOf } from "./blocks.ts";
import { ranCommand, toolResult } from "./results.ts";
import type { Reading } from "./source.ts";
import { toolCall } from "./tools.ts";
import { titleTurns, type ToolResult } from "./turns.ts";

/** A file that the prompt mentions follows it as a block of its own. */
const MENTIONED = /^\s*Contents of [^\n]{1,1000}(?:\(lines|:\s*\n)/;

function readResult({ tool_use_id, is_error, content }: Fields): ToolResult {
  const output = textOf(content);
  const isCommand = /\[Process exited with code -?\d+\]\s*$/.test(output.slice(-80));
  return isCommand
    ? ranCommand(tool_use_id, output, { failed: !!is_error })
    : toolResult(tool_use_id, !is_error, output);
}

export function readDroidRecord(record: Fields): Reading {
  const idAndTime = { id: firstText(record.id), at: parseTime(record.timestamp) };
  switch (record.type) {
    case "session_start": {
      const by = record.isSessionTitleManuallySet ? "person" : undefined;
      return [{
        type: "about",
        session: idAndTime.id,
        cwd: firstText(record.cwd),
        background: !!record.callingSessionId,
        parent: firstText(record.callingSessionId),
      }, ...titleTurns(firstText(record.sessionTitle, record.title), by)];
    }
    case "message": {
      const { role, content, visibility, timestamp } = asFields(record.message);
      // pi's records look much the same, but date the message itself too.
      if (timestamp) return undefined;
      if (visibility === "llm_only" || visibility === "user_only") return [];
      if (idAndTime.id?.startsWith("context-")) return [];
      const blocks = role === "user" && Array.isArray(content)
        ? asList(content).filter((block, at) => at === 0 || !MENTIONED.test(textOf(block)))
        : content;
      return readMessage(role, blocks, idAndTime, undefined, readResult);
    }
    case "todo_state": {
      const { todos } = toolCall("", "todo", Array.isArray(record.todos) ? record : record.todos);
      return todos ? [{ ...idAndTime, type: "todos", ...todos }] : [];
    }
    case "compaction_state":
      return [{ ...idAndTime, type: "summary", text: asText(record.summaryText) }];
    default:
      return /^(?:agent_turn|session)_/.test(asText(record.type)) ? [] : undefined;
  }
}
