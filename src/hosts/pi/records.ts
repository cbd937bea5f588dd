/** Converts pi's transcript records to turns. OpenClaw writes records in the same format. */
import { userWrittenText } from "../../text/messages/user_text.ts";
import { attempt } from "../../system/errors.ts";
import { readSlice, statOf } from "../../system/files.ts";
import {
  asFields,
  asList,
  asText,
  asTexts,
  type Fields,
  firstText,
  parseJson,
} from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { type IdAndTime, textOf } from "../shared/transcripts/blocks.ts";
import {
  cancelledCall,
  shellCommandResult,
  toolResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import type { ToolResult, Turn } from "../shared/transcripts/turns.ts";

/** Matches the roles of messages that pi or an extension inserted into the conversation. */
const INJECTED_ROLES = /^(?:system|custom|hookMessage|branchSummary|compactionSummary)$/;
/** Matches the records that hold no message. A `branch_summary` describes only undone work. */
const IGNORED_RECORDS =
  /^(?:(?:model|thinking_level)_change|usage|context_edit|branch_summary|custom(?:_message)?|label|reset|leaf)$/;
const SHELL_TOOLS = /^(?:bash|powershell)$/;
/** Matches the last output line of a command that timed out or was killed. */
const CUT_OFF = /^Command (?:timed out after|terminated without an exit code)/;
const ABORTED = /^(?:Command|Operation) aborted$/;
const NOT_RUN =
  /^(?:Validation failed for tool|Tool execution was blocked|Tool call "[^"]*" was not executed|Skipped due to queued)/;
/** The placeholder id for the parent of the first record. */
const ROOT_PARENT_ID = "root";
const SKILL_HEADER = /^<skill name="([^"]+)" location="[^"]+">\n/;

/** Removes the file contents that pi prepends to a prompt for each `@path`. */
function stripAttachedFiles(prompt: string): string {
  let rest = prompt;
  while (rest.startsWith('<file name="') && rest.includes("</file>\n")) {
    rest = rest.slice(rest.indexOf("</file>\n") + "</file>\n".length);
  }
  return rest;
}

/**
 * Returns what the user typed. pi stores `/skill:name request` as the skill's whole text followed
 * by the request.
 */
export function readPiPrompt(content: unknown, idAndTime: IdAndTime = {}): Turn[] {
  const prompt = stripAttachedFiles(textOf(content));
  const skill = SKILL_HEADER.exec(prompt)?.[1];
  const text = userWrittenText(skill ? prompt.replace(/^[^]*?\n<\/skill>(?:\n\n|$)/, "") : prompt);
  if (text) return [{ ...idAndTime, type: "user", text, via: skill ? "command" : undefined }];
  return skill ? [{ ...idAndTime, type: "skill", text: skill }] : [];
}

function readAnswer(content: unknown, idAndTime: IdAndTime): Turn[] {
  const text = textOf(content);
  const calls = asList(content).map(asFields).filter(({ type }) => type === "toolCall")
    .map((block): Turn => ({
      ...idAndTime,
      type: "tool",
      ...toolCall(block.id, block.name, block.arguments),
    }));
  return text ? [{ ...idAndTime, type: "agent", text }, ...calls] : calls;
}

/** Converts a tool's output to a result. pi sets `failed` for every non-zero exit code. */
function readResult(call: unknown, tool: unknown, failed: boolean, output: string): ToolResult {
  const lastLine = output.slice(output.trimEnd().lastIndexOf("\n") + 1).trim();
  if (failed && (ABORTED.test(lastLine) || NOT_RUN.test(output))) return cancelledCall(call);
  if (!SHELL_TOOLS.test(asText(tool))) return toolResult(call, !failed, output);
  const unfinished = failed && CUT_OFF.test(lastLine);
  return shellCommandResult(call, output, { failed, endedWell: !failed, unfinished });
}

/** Reads the tool calls that a script made. pi logs them in the script's result, without output. */
function nestedCallTurns(nestedCalls: unknown, idAndTime: IdAndTime): Turn[] {
  return asList(asFields(nestedCalls).calls).map(asFields).flatMap((nested): Turn[] => {
    const { id, name, status, error } = nested;
    const result = status === "ok" || status === "error"
      ? readResult(id, name, status === "error", asText(error))
      : shellCommandResult(id, "", UNFINISHED);
    return [
      { ...idAndTime, type: "tool", ...toolCall(id, name, nested.arguments) },
      { ...idAndTime, type: "result", ...result },
    ];
  });
}

export function readPiMessage(message: Fields, idAndTime: IdAndTime): TurnsOrUnknown {
  const { role, content } = message;
  if (role === "user") return readPiPrompt(content, idAndTime);
  if (role === "assistant") {
    const isCutOff = message.stopReason === "aborted" || message.stopReason === "error";
    const end: Turn[] = isCutOff ? [{ ...idAndTime, type: "turn-end", interrupted: true }] : [];
    return [...readAnswer(content, idAndTime), ...end];
  }
  if (role === "toolResult") {
    const result = readResult(
      message.toolCallId,
      message.toolName,
      !!message.isError,
      textOf(content),
    );
    return [
      ...nestedCallTurns(message.nestedCalls, idAndTime),
      { ...idAndTime, type: "result", ...result },
    ];
  }
  if (role !== "bashExecution") return INJECTED_ROLES.test(asText(role)) ? [] : undefined;
  // A `!command` that the user ran. With `!!command`, the user chose to hide it from the model.
  const text = `!${asText(message.command)}`;
  return message.excludeFromContext ? [] : [{ ...idAndTime, type: "user", text, via: "shell" }];
}

/**
 * Returns the working folder of the session that this session was forked from. A fork may run in
 * another folder, and only the parent's header records the original folder.
 */
function parentSessionCwd({ parentSession }: Fields): string | undefined {
  const path = asText(parentSession);
  const header = statOf(path)?.isFile && attempt(() => readSlice(path, 0, 8192))?.split("\n")[0];
  return firstText(asFields(parseJson(header || "")).cwd);
}

export function readPiRecord(record: Fields): TurnsOrUnknown {
  const idAndTime = { id: firstText(record.id), at: parseTime(record.timestamp) };
  switch (record.type) {
    case "session": {
      const [parentCwd, until] = [parentSessionCwd(record), idAndTime.at];
      const copied = parentCwd && until ? { cwd: parentCwd, until } : undefined;
      return [{ type: "about", session: idAndTime.id, cwd: firstText(record.cwd), copied }];
    }
    case "message":
      return readPiMessage(asFields(record.message), idAndTime);
    case "session_info":
      // The session's name is the only sign that the subagents extension started the session.
      return /^subagent-\S+$/.test(asText(record.name))
        ? [{ type: "about", background: true }]
        : [{ ...idAndTime, type: "title", text: asText(record.name), by: "person" }];
    case "compaction": {
      const text = asText(record.summary).replace(/\n\n<(?:read|modified)-files>\n[^]*$/, "");
      return [{ ...idAndTime, type: "summary", text }, { type: "compacted" }];
    }
    default:
      return IGNORED_RECORDS.test(asText(record.type)) ? [] : undefined;
  }
}

/**
 * Reads one record of pi's log, and emits an undo if the record starts a new branch.
 *
 * The log is a tree. When the user goes back with `/tree`, the next record's `parentId` is an older
 * record, not the previous one. For example, after prompt A, answer B, prompt C and answer D, a
 * record whose parent is B undoes the conversation from C onwards.
 *
 * The reader's `state` is saved with the cursor, and has these fields:
 * - `last`: the id of the previous record.
 * - `lead`: the ids of the last conversation record and of the metadata records after it.
 * - `leads`: for each recent prompt, its id followed by the `lead` that preceded it, as in [C, B].
 */
export function readPiTreeRecord(record: Fields, state: Fields): TurnsOrUnknown {
  const reading = readPiRecord(record);
  if (!("parentId" in record)) return reading;
  // A record of an unknown type is still a node of the tree.
  const turns = reading ?? [];
  const [id, parent] = [asText(record.id), asText(record.parentId)];
  const promptsWithParents = asList(state.leads).map(asTexts);
  const startsBranch = state.last !== undefined && state.last !== parent;
  const undoneIndex = startsBranch
    ? promptsWithParents.findIndex((precedingIds) =>
      precedingIds.includes(parent || ROOT_PARENT_ID, 1)
    )
    : -1;
  const [undonePrompt, ...idsBeforeUndone] = undoneIndex < 0
    ? []
    : promptsWithParents.splice(undoneIndex)[0] ?? [];
  const precedingIds = undonePrompt
    ? idsBeforeUndone
    : startsBranch
    ? [parent]
    : asTexts(state.lead ?? [ROOT_PARENT_ID]);
  if (turns.some(({ type }) => type === "user")) promptsWithParents.push([id, ...precedingIds]);
  const isConversation = turns.some(({ type }) => /^(?:user|agent|tool|result)$/.test(type));
  state.lead = isConversation ? [id] : [...precedingIds.slice(0, 8), id];
  Object.assign(state, { last: id, leads: promptsWithParents.slice(-50) });
  return undonePrompt
    ? [{ at: parseTime(record.timestamp), type: "undo", to: undonePrompt }, ...turns]
    : reading;
}
