/** Qwen Code's records: linked like Claude Code's, with Gemini's message parts. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "./blocks.ts";
import { responseIn, snapshotIn } from "./gemini.ts";
import { ranCommand, toolResult } from "./results.ts";
import type { Reading } from "./source.ts";
import { toolCall } from "./tools.ts";
import { type IdAndTime, promptTurns, titleTurns, type ToolResult, type Turn } from "./turns.ts";

function readSystem(record: Fields, idAndTime: IdAndTime, state: Fields): Turn[] {
  const payload = asFields(record.systemPayload);
  switch (record.subtype) {
    case "chat_compression": {
      // The messages after the summary hold whole files.
      const text = textOf(asFields(asList(payload.compressedHistory)[0]).parts);
      return [{ ...idAndTime, type: "summary", text: snapshotIn(text) ?? text }];
    }
    case "custom_title":
      return titleTurns(payload.customTitle, payload.titleSource === "auto" ? undefined : "person");
    case "rewind":
      return [{ ...idAndTime, type: "undo", after: firstText(record.parentUuid) }];
    case "slash_command":
      if (payload.phase !== "invocation" || !payload.sentToModel) return [];
      // The next prompt is the command, expanded.
      state.expands = true;
      return promptTurns(asText(payload.rawCommand), idAndTime);
    default:
      return [];
  }
}

function readPrompt(record: Fields, parts: unknown[], idAndTime: IdAndTime): Turn[] {
  const isQueued = record.subtype === "mid_turn_user_message";
  if ((record.provenance ?? "real_user") !== "real_user" || (record.subtype && !isQueued)) {
    return [];
  }
  const text = firstText(asFields(record.systemPayload).displayText) ??
    textOf(parts).replace(/^\s*\[User message received[^\]]*\]:? */, "");
  const more = isQueued ? { via: "queued" as const } : { after: firstText(record.parentUuid) };
  return promptTurns(text, idAndTime).map((turn) => ({ ...turn, ...more }));
}

function readResult({ callId, status, resultDisplay }: Fields, parts: unknown[]): ToolResult {
  const [response] = parts.map((part) => asFields(asFields(part).functionResponse));
  const call = asText(callId ?? response?.id);
  if (status === "cancelled") return { call, outcome: "failed", cancelled: true };
  const { exitCode, output } = asFields(resultDisplay);
  const ok = status ? status === "success" : !asFields(response?.response).error;
  const text = firstText(output) ?? responseIn(parts);
  return exitCode !== undefined || /shell/.test(asText(response?.name))
    ? ranCommand(call, text, { code: exitCode, failed: !ok })
    : toolResult(call, ok, text);
}

export function readQwenRecord(record: Fields, state: Fields): Reading {
  const idAndTime = { id: firstText(record.uuid), at: parseTime(record.timestamp) };
  const { parts } = asFields(record.message);
  if (record.type !== "system" && !Array.isArray(parts)) return undefined;
  // A branch opens with its parent's records, each marked as a copy.
  const forkOf = firstText(asFields(record.forkedFrom).sessionId);
  const about: Turn = {
    ...idAndTime,
    type: "about",
    session: firstText(record.sessionId),
    cwd: firstText(record.cwd),
    branch: firstText(record.gitBranch),
    background: record.isSidechain === true,
    parent: record.isSidechain === true ? firstText(record.sessionId) : undefined,
    forkOf,
  };
  if (forkOf) return [about];
  const { expands } = state;
  if (record.type !== "system") state.expands = undefined;
  switch (record.type) {
    case "system": {
      const turns = readSystem(record, idAndTime, state);
      return turns.some(({ type }) => type === "user") ? [about, ...turns] : turns;
    }
    case "user":
      return [about, ...expands ? [] : readPrompt(record, asList(parts), idAndTime)];
    case "tool_result": {
      const result = readResult(asFields(record.toolCallResult), asList(parts));
      return [{ ...idAndTime, type: "result", ...result }];
    }
    case "assistant": {
      const calls = asList(parts).flatMap((part): Turn[] => {
        const { id, name, args } = asFields(asFields(part).functionCall);
        return name ? [{ ...idAndTime, type: "tool", ...toolCall(id, name, args) }] : [];
      });
      return [about, { ...idAndTime, type: "agent", text: textOf(parts) }, ...calls];
    }
    default:
      return undefined;
  }
}
