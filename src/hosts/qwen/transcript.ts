/**
 * Reads Qwen Code's transcripts. Records are linked by `parentUuid` as in Claude Code, and messages
 * have `parts` as in Gemini CLI.
 */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf, unescapeXml } from "../shared/transcripts/blocks.ts";
import { extractStateSnapshot, functionResponseText } from "../gemini/transcript.ts";
import { jobEndTurns, recordJobStart, saveNote, takeNote } from "../shared/transcripts/jobs.ts";
import {
  cancelledCall,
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
import type { Environment } from "../../system/environment.ts";
import { qwenHome } from "./hooks.ts";

/** Matches the subtypes of system records that are not part of the conversation. */
const IGNORED_SYSTEM_RECORDS =
  /^(?:ui_telemetry|at_command|notification|background_task_completed|cron|realtime_message|parent_session|branch_checkpoint|omni_recall|turn_result|user_text_elements|(?:attribution|file_history)_snapshot|(?:agent|goal|session|managed_session)_\w+)$/;
/** Captures the job id of a command that started in the background, or was moved there. */
const IN_BACKGROUND =
  /^Background shell started\.\nid: (\S+)|^Foreground command "[^]*?" promoted to background as (\S+)\.$/m;

function readSystemRecord(record: Fields, idAndTime: IdAndTime, state: Fields): TurnsOrUnknown {
  const payload = asFields(record.systemPayload);
  switch (record.subtype) {
    case "chat_compression": {
      // Read only the first message, the summary. The later messages hold whole files.
      const text = textOf(asFields(asList(payload.compressedHistory)[0]).parts);
      return [{ ...idAndTime, type: "summary", text: extractStateSnapshot(text) ?? text }];
    }
    case "custom_title":
      return titleTurns(payload.customTitle, payload.titleSource === "auto" ? undefined : "person");
    case "rewind":
      return [{ ...idAndTime, type: "undo", after: firstText(record.parentUuid) }];
    case "slash_command":
      if (payload.phase !== "invocation" || !payload.sentToModel) return [];
      // The next user record is this command's expanded text, and must be skipped.
      state.expands = true;
      return promptTurns(asText(payload.rawCommand), idAndTime);
    default:
      return IGNORED_SYSTEM_RECORDS.test(asText(record.subtype)) ? [] : undefined;
  }
}

function readPrompt(record: Fields, parts: unknown[], idAndTime: IdAndTime): Turn[] {
  const isQueued = record.subtype === "mid_turn_user_message";
  if ((record.provenance ?? "real_user") !== "real_user" || (record.subtype && !isQueued)) {
    return [];
  }
  const text = firstText(asFields(record.systemPayload).displayText) ??
    textOf(parts).replace(/^\s*\[User message received[^\]]*\]:? */, "");
  const extraFields = isQueued
    ? { via: "queued" as const }
    : { after: firstText(record.parentUuid) };
  return promptTurns(text, idAndTime).map((turn) => ({ ...turn, ...extraFields }));
}

/** Returns the results in Qwen Code's notices that background commands have ended. */
function readJobEndNotices(parts: unknown, idAndTime: IdAndTime, state: Fields): Turn[] {
  return textOf(parts).split("<task-notification>").slice(1).flatMap((notice) => {
    const tagValue = (tag: string): string | undefined =>
      new RegExp(`<${tag}(?: [^<>]*)?>([^<]*)`).exec(notice)?.[1];
    const status = tagValue("status");
    const code = tagValue("exit-code") ?? (status === "completed" ? 0 : undefined);
    const failed = status === "failed";
    const ending = status === "cancelled"
      ? "killed"
      : failed
      ? { code, failed }
      : endingFromExitCode(code);
    const output = unescapeXml(tagValue("output-tail") ?? "");
    return jobEndTurns(state, tagValue("task-id"), idAndTime, ending, output);
  });
}

function readResult(
  { callId, status, resultDisplay }: Fields,
  parts: unknown[],
  state: Fields,
): ToolResult {
  const response = parts.map((part) => asFields(asFields(part).functionResponse))
    .find(({ id, name }) => id ?? name) ?? {};
  const call = asText(callId ?? response.id);
  const { exitCode, output, outcome } = asFields(resultDisplay);
  if (status === "cancelled" || outcome === "cancelled") return cancelledCall(call);
  const failed = status ? status !== "success" : !!asFields(response.response).error;
  const responseText = functionResponseText(parts);
  const text = firstText(output) ?? responseText;
  if (exitCode === undefined && !/shell/.test(asText(response.name))) {
    return toolResult(call, !failed, text);
  }
  const isDetached = takeNote(state, `detached ${call}`) !== undefined && !failed;
  const backgroundMatch = /^(?:Back|Fore)ground /.test(responseText) &&
    IN_BACKGROUND.exec(responseText.slice(0, 20_000));
  // Older releases run a background command with `&`, and report only the shell's exit code.
  if (backgroundMatch || isDetached) {
    return recordJobStart(
      state,
      backgroundMatch && (backgroundMatch[1] ?? backgroundMatch[2]),
      call,
    );
  }
  if (responseText.startsWith("Command was cancelled by user")) return cancelledCall(call);
  const unfinished = outcome === "timed_out" ||
    responseText.startsWith("Command timed out after") ||
    (exitCode === null && !failed);
  return shellCommandResult(call, text, { code: exitCode, failed, unfinished });
}

function readCall(part: unknown, idAndTime: IdAndTime, state: Fields): Turn[] {
  const { id, name, args } = asFields(asFields(part).functionCall);
  if (asFields(args).is_background === true) saveNote(state, `detached ${asText(id)}`, "");
  return name ? [{ ...idAndTime, type: "tool", ...toolCall(id, name, args) }] : [];
}

function readQwenRecord(record: Fields, state: Fields): TurnsOrUnknown {
  const idAndTime = { id: firstText(record.uuid), at: parseTime(record.timestamp) };
  const { parts } = asFields(record.message);
  if (record.type !== "system" && !Array.isArray(parts)) return undefined;
  // A forked session starts with duplicates of its parent's records, marked with `forkedFrom`.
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
  const { expands: isExpandedCommand } = state;
  if (record.type !== "system") state.expands = undefined;
  switch (record.type) {
    case "system": {
      const turns = readSystemRecord(record, idAndTime, state);
      return turns?.some(({ type }) => type === "user") ? [about, ...turns] : turns;
    }
    case "user":
      if (record.subtype === "notification") {
        return [about, ...readJobEndNotices(parts, idAndTime, state)];
      }
      return [about, ...isExpandedCommand ? [] : readPrompt(record, asList(parts), idAndTime)];
    case "tool_result": {
      const result = readResult(asFields(record.toolCallResult), asList(parts), state);
      return [
        { ...idAndTime, type: "result", ...result },
        ...readJobEndNotices(parts, idAndTime, state),
      ];
    }
    case "assistant": {
      const calls = asList(parts).flatMap((part) => readCall(part, idAndTime, state));
      return [about, { ...idAndTime, type: "agent", text: textOf(parts) }, ...calls];
    }
    default:
      return undefined;
  }
}

const runtimeFolder = (env: Environment): string => env.variables.QWEN_RUNTIME_DIR || qwenHome(env);

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(`${runtimeFolder(env)}/projects`, /\/chats\/[^/]+\.jsonl$/),
  read: readQwenRecord,
};
