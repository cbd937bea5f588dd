/**
 * Reads Kiro's two transcript formats. The CLI's records have `kind` and `data` fields, and the
 * editor's records have a `payload` field.
 */
import { asFields, asList, asText, asTexts, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { readBlockMessage, textOf } from "../shared/transcripts/blocks.ts";
import { recordCommandCalls, takeCommandCall } from "../shared/transcripts/jobs.ts";
import {
  endingFromExitCode,
  shellCommandResult,
  toolResult,
} from "../shared/transcripts/results.ts";
import { filesIn, type Transcripts, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import {
  type IdAndTime,
  promptTurns,
  titleTurns,
  type ToolResult,
  type Turn,
} from "../shared/transcripts/turns.ts";
import { basename, dirname } from "pathe";
import { readState } from "../../system/files.ts";
import { kiroSessionsFolder } from "./hooks.ts";

/** Matches editor records that are not part of the conversation, even if they have `content`. */
const IGNORED_EDITOR_RECORDS =
  /^(?:(?:turn|session|sub_agent|steering)_\w+|agent_note|usage_summary|pending_interaction|interaction_resolved|ContextualHookInvoked)$/;

const dataOfKind = (parts: unknown, kind: string): unknown[] =>
  asList(parts).map(asFields).filter((part) => (part.kind ?? "text") === kind)
    .map(({ data }) => data);

/** Reads a CLI tool result. Any command that ran has the status `success`, even if it failed. */
function readCliResult({ toolUseId, status, content }: Fields): ToolResult {
  const ok = asText(status).toLowerCase() !== "error";
  const { exit_status, stdout, stderr } = asFields(dataOfKind(content, "json")[0]);
  if (exit_status === undefined) {
    return toolResult(toolUseId, ok, textOf(dataOfKind(content, "text")));
  }
  // For a killed command, `exit_status` names a signal, and the pattern does not match.
  const code = /^(?:exit (?:status|code): )?(-?\d+)$/.exec(asText(exit_status))?.[1];
  return shellCommandResult(toolUseId, textOf([stdout, stderr]), {
    ...endingFromExitCode(code),
    failed: !ok,
  });
}

/**
 * Reads an editor tool result. `success` means only that the tool ran. Exit code -1 means that the
 * terminal did not report a code.
 */
function readEditorResult(call: unknown, { content, success }: Fields, state: Fields): ToolResult {
  const [output, failed] = [textOf(content), success === false];
  if (!takeCommandCall(state, call)) return toolResult(call, !failed, output);
  const isExitCodeUnknown = output.trimEnd().endsWith("Exit Code: -1");
  const result = shellCommandResult(call, output, {
    ...isExitCodeUnknown && endingFromExitCode(undefined),
    failed,
  });
  return { ...result, mayLackOutcome: isExitCodeUnknown };
}

function readCliRecord({ kind, data }: Fields, state: Fields): TurnsOrUnknown {
  const { message_id, content, meta, summary } = asFields(data);
  const idAndTime = { id: firstText(message_id), at: parseTime(asFields(meta).timestamp) };
  const text = textOf(dataOfKind(content, "text"));
  // One answer may be split over several records with the same id.
  const continues = !!message_id && state.last === message_id;
  state.last = message_id;
  switch (kind) {
    case "Prompt":
      return promptTurns(text, idAndTime);
    case "AssistantMessage":
      return [
        { ...idAndTime, type: "agent", text, continues },
        ...dataOfKind(content, "toolUse").map(asFields).map(({ toolUseId, name, input }): Turn => (
          { ...idAndTime, type: "tool", ...toolCall(toolUseId, name, input) }
        )),
      ];
    case "ToolResults":
      return dataOfKind(content, "toolResult").map((result) => (
        { ...idAndTime, type: "result", ...readCliResult(asFields(result)) }
      ));
    case "Compaction":
      return [{ ...idAndTime, type: "summary", text: asText(summary) }];
    default:
      return kind === "Clear" ? [] : undefined;
  }
}

function readEditorPayload(payload: Fields, idAndTime: IdAndTime, state: Fields): TurnsOrUnknown {
  const { type, content, operationType = "Say" } = payload;
  const call = payload.toolCallId ?? payload.id;
  switch (type) {
    case "user":
      return readBlockMessage(type, content, idAndTime);
    case "assistant":
      if (operationType === "Summary") {
        return [{ ...idAndTime, type: "summary", text: textOf(content) }];
      }
      return operationType === "Say" ? readBlockMessage(type, content, idAndTime) : [];
    case "tool_call": {
      const tool = toolCall(call, payload.toolName ?? payload.name, payload.args ?? payload.input);
      return recordCommandCalls(state, [{ ...idAndTime, type: "tool", ...tool }]);
    }
    case "tool_result":
      return [{ ...idAndTime, type: "result", ...readEditorResult(call, payload, state) }];
    case "tombstone":
      return /revert|rewind/i.test(asText(payload.kind))
        ? [{ ...idAndTime, type: "undo", to: firstText(payload.effectiveFromMessageId) }]
        : [];
    case "session_metadata":
      return payload.key === "title" ? titleTurns(payload.value) : [];
    default:
      return IGNORED_EDITOR_RECORDS.test(asText(type)) ? [] : undefined;
  }
}

function readKiroRecord(record: Fields, state: Fields): TurnsOrUnknown {
  if (record.kind && record.data) return readCliRecord(record, state);
  const idAndTime = { id: firstText(record.id), at: parseTime(record.timestamp) };
  if (record.payload && !record.type) {
    return readEditorPayload(asFields(record.payload), idAndTime, state);
  }
  return record.role === "system" ? [] : readBlockMessage(record.role, record.content, idAndTime);
}

/** Reads the title that the host keeps in a file beside the transcript. */
function readTitleFromMetadata(path: string): Turn[] {
  const metadataPath = path.replace(/\/messages\.jsonl$/, "/session.jsonl").slice(0, -1);
  return titleTurns(readState<Fields>(metadataPath)?.title);
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(kiroSessionsFolder(env), /\/messages\.jsonl$|^\/cli\/[^/]+\.jsonl$/),
  factsFromPath(path) {
    const hasSessionFolder = basename(path) === "messages.jsonl";
    const metadata = readState<Fields>(
      hasSessionFolder ? `${dirname(path)}/session.json` : path.slice(0, -1),
    );
    const cwd = firstText(...asTexts(metadata?.workspacePaths), metadata?.cwd);
    return { session: hasSessionFolder ? basename(dirname(path)) : basename(path, ".jsonl"), cwd };
  },
  readSideFiles: readTitleFromMetadata,
  read: readKiroRecord,
};
